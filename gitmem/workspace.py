"""The public API, put together from its areas."""

from gitmem.api.auditing import Auditing
from gitmem.api.filing import Filing
from gitmem.api.proposing import Proposing
from gitmem.api.recalling import Recalling
from gitmem.api.reviewing import Reviewing
from gitmem.api.syncing import Syncing
from gitmem.api.verifying import Verifying


class Workspace(Proposing, Reviewing, Auditing, Recalling, Filing, Syncing, Verifying):
    """A Git repo whose memory is under review.

    Safe to share between threads, and to use beside other processes. It keeps a few Git processes open:
    use it as a context manager, or call `close`. Paths start at the workspace's root. A refusal raises a
    `GitmemError`; a proposal that is blocked or in conflict is a result, with its `state` saying so.
    """
