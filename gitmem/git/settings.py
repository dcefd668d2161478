"""Settings that name a command to run, and so must not come from anything that a commit can change."""

from gitmem.git.repo import Repo


def own_setting(repo: Repo, key: str) -> str:
    """A key of the repo's own config file. Includes are not followed, since one may name a file in the folder."""
    return repo.git.text("config", "--local", "--no-includes", "--get", key, ok=(0, 1))
