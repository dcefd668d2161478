"""Running an operation in a child process that fails at its nth step that can change the disk."""

import errno
import os
import signal
import sys
import traceback

from gitmem import GitmemError
from gitmem.git.process import Pipe

FINISHED, REFUSED, CRASHED, NEVER_REACHED = 0, 1, 2, 3
_EVENTS = {"os.rename", "os.remove", "os.link", "os.symlink", "os.utime", "os.chmod", "subprocess.Popen"}
_READERS = {"rev-parse", "cat-file", "for-each-ref", "rev-list", "worktree", "status", "diff-index", "merge-base"}
_READERS |= {"check-ignore", "check-attr", "symbolic-ref", "ls-files", "--list"}


def kill():
    os.killpg(0, signal.SIGKILL)


def disk_full():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def in_child(work):
    """The exit status of `work` in a process group of its own; negative if a signal ended it."""
    child = os.fork()
    if child:
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    status = CRASHED
    try:
        os.setsid()
        status = work() or FINISHED
    except GitmemError:
        status = REFUSED
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


def failing_at(step, fault, operation):
    """The status of `operation` when `fault` strikes just before that step."""

    def work():
        steps = iter(range(sys.maxsize))
        struck = []

        def count():
            if next(steps) == step:
                struck.append(step)
                fault()

        def audit(event, arguments):
            if event == "open":
                writes = isinstance(arguments[0], str) and arguments[2] & (os.O_WRONLY | os.O_RDWR)
                if writes and "__pycache__" not in arguments[0] and arguments[0] != os.devnull:
                    count()
            elif event in _EVENTS and not (event == "subprocess.Popen" and _READERS & set(arguments[1])):
                count()

        send = Pipe.send

        def counted_send(pipe, request):
            if request.startswith(b"start"):
                count()
            send(pipe, request)

        Pipe.send = counted_send
        sys.addaudithook(audit)
        operation()
        return FINISHED if struck else NEVER_REACHED

    return in_child(work)
