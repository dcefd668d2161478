"""Where a ref has stood."""

from gitmem.git.repo import Repo


def earlier_tips(repo: Repo, ref: str) -> list[str]:
    """Newest first; none where Git keeps no log of the ref, as in a bare repo."""
    return repo.git.text("rev-list", "--walk-reflogs", ref, "--").split() if repo.refs.get(ref) else []
