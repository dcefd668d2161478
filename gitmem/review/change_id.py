"""The name of a change by its content."""

import hashlib
from collections import Counter
from collections.abc import Sequence

from gitmem.git.repo import Repo
from gitmem.git.trees import Change
from gitmem.review.treemerge import text_of
from gitmem.text.entries import encode, parse


def change_id(repo: Repo, changes: Sequence[Change]) -> str:
    """Names a change by the entries that it adds and removes, which a rebase or a squash leaves the same."""
    digest = hashlib.sha256()
    for path, *sides in changes:
        old, new = (
            Counter(entry.key for entry in parse(text, path) if entry.key)
            if (text := text_of(repo, blob)) is not None
            else Counter([blob.oid] if blob else [])
            for blob in sides
        )
        lines = [path, *sorted(f"-{key}" for key in (old - new).elements())]
        lines += sorted(f"+{key}" for key in (new - old).elements())
        digest.update(encode("\0".join(lines) + "\0\0"))
    return digest.hexdigest()[:32]
