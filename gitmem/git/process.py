"""Running Git: single commands and long-lived pipes, shielded from the user's settings."""

import os
import subprocess
from collections.abc import Container, Mapping
from contextlib import suppress
from io import BufferedReader
from typing import IO, TYPE_CHECKING, cast

from gitmem.errors import GitError
from gitmem.text.entries import decode

if TYPE_CHECKING:
    import git

_COMMAND = (
    "git",
    *("-c", "core.fsync=committed,reference"),
    *("-c", "core.quotePath=false"),
    *("-c", "color.ui=false"),
    *("-c", "log.showSignature=false"),
)
# A hook inherits these from the Git that runs it, and they would aim our commands at its repo and index.
_LOCATION = (
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
)
_STEADY = {
    "LC_ALL": "C",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_GLOB_PATHSPECS": "0",
    "GIT_NOGLOB_PATHSPECS": "0",
    "GIT_ICASE_PATHSPECS": "0",
}
MAGIC_PATHSPECS = {"GIT_LITERAL_PATHSPECS": "0"}


class Git:
    """Starts Git in one directory. `inherit` keeps the caller's repo variables, as `pre-receive` needs."""

    def __init__(self, directory: str, *, inherit: bool = False) -> None:
        self.directory = directory
        kept = {name: value for name, value in os.environ.items() if inherit or name not in _LOCATION}
        self.environment = kept | _STEADY

    def start(self, *args: str, env: Mapping[str, str] | None = None) -> "subprocess.Popen[bytes]":
        try:
            return subprocess.Popen(
                [*_COMMAND, *args],
                cwd=self.directory,
                env={**self.environment, **env} if env else self.environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
        except OSError as error:
            raise not_started(error) from error

    def run(
        self,
        *args: str,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        ok: Container[int] = (0,),
    ) -> bytes:
        return output_of(self.start(*args, env=env), stdin, ok)

    def text(self, *args: str, stdin: bytes = b"", ok: Container[int] = (0,)) -> str:
        return decode(self.run(*args, stdin=stdin, ok=ok)).rstrip("\n")

    def fields(
        self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None, ok: Container[int] = (0,)
    ) -> list[str]:
        """The output of a command run with `-z`."""
        return decode(self.run(*args, stdin=stdin, env=env, ok=ok)).split("\0")[:-1]

    def porcelain(self) -> "git.Repo":
        """GitPython, for remotes. Importing it costs more than a whole proposal, so it is lazy."""
        import git

        repo = git.Repo(self.directory, expand_vars=False)
        repo.git.update_environment(**_STEADY)
        return repo


class Pipe:
    """A Git process that answers requests until it is closed, restarted when it has died."""

    def __init__(self, git: Git, *args: str, env: Mapping[str, str] | None = None) -> None:
        self._env = env
        self._git = git
        self._args = args
        self._process: subprocess.Popen[bytes] | None = None

    def send(self, request: bytes) -> None:
        if self._process is None or self._process.poll() is not None:
            self.close()
            self._process = self._git.start(*self._args, env=self._env)
        requests = cast(IO[bytes], self._process.stdin)
        # A dead process is reported, with its reason, by the read that follows.
        with suppress(BrokenPipeError):
            requests.write(request)
            requests.flush()

    def line(self) -> bytes:
        answer = self._answers().readline()
        if not answer:
            raise _failure(self.close())
        return answer[:-1]

    def field(self) -> bytes:
        """An answer that ends in a NUL."""
        answer = b""
        while not answer.endswith(b"\0"):
            waiting = cast(BufferedReader, self._answers()).peek()
            answer += self.read(waiting.find(b"\0") + 1 or len(waiting) or 1)
        return answer[:-1]

    def read(self, size: int) -> bytes:
        answer = self._answers().read(size)
        if len(answer) < size:
            raise _failure(self.close())
        return answer

    def close(self) -> bytes:
        """End the process and return what it complained of."""
        process, self._process = self._process, None
        if process is None:
            return b""
        # Cheaper than `communicate`, and an unread answer ends the process instead of blocking it.
        with process:
            for stream in (process.stdin, process.stdout):
                with suppress(BrokenPipeError):
                    cast(IO[bytes], stream).close()
            return cast(IO[bytes], process.stderr).read()

    def _answers(self) -> IO[bytes]:
        assert self._process is not None
        return cast(IO[bytes], self._process.stdout)


def output_of(started: "subprocess.Popen[bytes]", stdin: bytes = b"", ok: Container[int] = (0,)) -> bytes:
    with started:
        output, complaint = started.communicate(stdin)
    if started.returncode not in ok:
        raise _failure(complaint)
    return output


def not_started(error: OSError) -> GitError:
    hint = "install Git 2.39 or newer" if isinstance(error, FileNotFoundError) else "check the machine's resources"
    return GitError(f"cannot run Git: {error}", hint)


def locked(path: str) -> GitError:
    return GitError(
        f"another program holds Git's lock {path}",
        "let it finish; if no Git command is running, delete that file and try again",
    )


def _failure(complaint: bytes) -> GitError:
    message = decode(complaint).strip()
    if "': File exists" in message:
        return locked(message.partition("': File exists")[0].rpartition(" '")[2])
    return GitError(f"Git failed: {message or 'it ended without a reason'}", "fix that and try again")
