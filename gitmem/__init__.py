"""gitmem puts AI agents' memory under review. Start with `Workspace`."""

from gitmem.errors import BadInput, GitError, GitmemError, NotFound, PolicyError, Refused
from gitmem.records import (
    Adoption,
    Capture,
    Conflict,
    Decision,
    Diff,
    Edited,
    Finding,
    Proposal,
    Skipped,
    Status,
    View,
    Write,
)
from gitmem.workspace import Workspace

__all__ = [
    "Adoption",
    "BadInput",
    "Capture",
    "Conflict",
    "Decision",
    "Diff",
    "Edited",
    "Finding",
    "GitError",
    "GitmemError",
    "NotFound",
    "PolicyError",
    "Proposal",
    "Refused",
    "Skipped",
    "Status",
    "View",
    "Workspace",
    "Write",
]
