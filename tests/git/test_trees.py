import random

import pytest

from gitmem.git.repo import Repo
from gitmem.git.trees import Change

# Git sorts a folder as if its name ended in a slash, which these names straddle.
NAMES = ["a", "a.md", "a-b", "a0", "a b", "é", "b"]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("hash_name", ["sha1", "sha256"])
def test_edited_trees_are_those_that_git_writes(make, seed, hash_name):
    space, chance = make(init=False), random.Random(seed)
    space.git("init", "-q", f"--object-format={hash_name}")
    repo = Repo(str(space.root))
    files = {f"many/{number}.md": repo.trees.draft(b"%d" % number) for number in range(400)}
    tree = repo.trees.edit("", files)
    for step in range(15):
        path = "/".join(chance.choices(NAMES, k=chance.randint(1, 3)))
        in_the_way = [one for one in files if one.startswith(path + "/") or path.startswith(one + "/")]
        edits = dict.fromkeys([*in_the_way, chance.choice(sorted(files))]) | {path: repo.trees.draft(b"v%d" % step)}
        before, tree = tree, repo.trees.edit(tree, edits)
        assert repo.trees.diff(before, tree) == sorted(Change(one, files.get(one), new) for one, new in edits.items())
        files = {one: blob for one, blob in (files | edits).items() if blob}
        repo.objects.flush()
        space.git("read-tree", "--empty")
        space.git(
            "update-index", "--index-info", stdin="".join(f"{' '.join(blob)}\t{one}\n" for one, blob in files.items())
        )
        assert space.git("write-tree") == tree
    repo.close()
    space.git("fsck", "--strict")
