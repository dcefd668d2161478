"""One careless rewrite can wipe out months of memory.

Flags a change after which half or more of a file of ten entries or 1,000 characters is gone, or five files or more
are, or a file is left empty. Text that survives elsewhere in the change, moved or reworded, does not count, nor
does state.
"""

from collections import Counter
from collections.abc import Iterator

from gitmem.rules.check import Check, Problem
from gitmem.text.entries import parse

MANY_FILES = 5
_SIZEABLE_ENTRIES, _SIZEABLE_CHARACTERS = 10, 1000
_HINT = "read what is lost in `gitmem diff`; if it was meant as an addition, approve with --keep-both"


def check(check: Check) -> Iterator[Problem]:
    shrunk = [file for file in check.files if file.tier != "state" and not file.new.startswith(file.old)]
    if not shrunk:
        return
    entries, characters = Counter[str](), Counter[str]()
    for lost in check.summary.lost:
        entries[lost.path] += 1
        characters[lost.path] += len(lost.text)
    gone = []
    for file in shrunk:
        if not entries[file.path]:
            continue
        had = [entry for entry in parse(file.old, file.path) if entry.key]
        size = sum(len(entry.text) for entry in had)
        if entries[file.path] * 2 < len(had) and characters[file.path] * 2 < size:
            continue
        if file.change.new is None:
            gone.append(file.path)
        emptied = file.change.new is not None and not file.new.strip()
        if emptied or len(had) >= _SIZEABLE_ENTRIES or size >= _SIZEABLE_CHARACTERS:
            message = f"loses {entries[file.path]} of its {len(had)} entries, which survive nowhere else"
            yield Problem("flag", file.path, None, message, _HINT)
    if len(gone) >= MANY_FILES:
        message = f"is one of {len(gone)} deleted files whose text survives nowhere else"
        yield Problem("flag", gone[0], None, message, "read what is lost in `gitmem diff`")
