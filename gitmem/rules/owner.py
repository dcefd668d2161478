"""Each file has one writer, and an agent's proposal changes memory alone.

Blocks an agent's write to a file that the policy's `[owners]` gives to another agent, and any part of an
agent's proposal that is not memory. The workspace's owner may write anywhere, and so may `gitmem tidy`.
"""

from collections.abc import Iterator

from gitmem.rules.check import Check, Problem

OWN_AGENT = "gitmem"


def check(check: Check) -> Iterator[Problem]:
    if check.agent is None:
        return
    for change in check.others:
        hint = "commit it separately; a proposal holds memory only"
        yield Problem("block", change.path, None, "is not a memory file", hint)
    for file in check.files if check.agent != OWN_AGENT else ():
        owners = [agent for agent, paths in check.policy.owners.items() if file.path in paths]
        if owners and check.agent not in owners:
            names = " and ".join(owners)
            message = f"belongs to {names}, not to {check.agent}"
            yield Problem("block", file.path, None, message, f"read it, and ask {names} to make the change")
