"""Running the owner's model command: a prompt in, a reply out, and no process left behind."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from typing import IO

from gitmem.errors import NotFound, Refused
from gitmem.git.settings import own_setting
from gitmem.review.store import Store
from gitmem.text.statements import excerpt

KEY = "gitmem.learnCommand"
MAX_REPLY_BYTES = 1 << 20
_RUNNING = "GITMEM_LEARNING"
_POLL_SECONDS = 0.1
_COMPLAINT = 300


def configured(store: Store) -> str:
    if os.environ.get(_RUNNING):
        raise Refused("the model command of `gitmem learn` started `gitmem learn`", "run the model without that hook")
    if command := own_setting(store.repo, KEY).strip():
        return command
    hint = f"name a command that reads a prompt and prints the reply: git config --local {KEY} 'claude -p'"
    raise NotFound("this clone has no model command", hint)


def ask(store: Store, command: str, prompt: str, agent: str, timeout: float) -> bytes:
    """The command starts in an empty folder, so that it picks up no script, hook or instruction from the workspace."""
    # As an agent, it can decide nothing. The Git variables of a calling hook would lead it back here.
    environment = {name: value for name, value in os.environ.items() if name in store.repo.git.environment}
    environment |= {"GITMEM_AGENT": agent, _RUNNING: "1"}
    # Files rather than pipes, which a child that outlives the command would hold open.
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        tempfile.TemporaryFile() as asked,
        tempfile.TemporaryFile() as reply,
        tempfile.TemporaryFile() as complaint,
    ):
        asked.write(prompt.encode(errors="replace"))
        asked.seek(0)
        process = subprocess.Popen(
            command,
            shell=True,
            cwd=folder,
            env=environment,
            start_new_session=True,
            stdin=asked,
            stdout=reply,
            stderr=complaint,
        )
        try:
            _wait(process, timeout, reply, complaint)
        finally:
            _end(process)
        if process.returncode:
            raise _failure(f"ended with status {process.returncode}{_last_words(complaint) or _last_words(reply)}")
        reply.seek(0)
        return reply.read(MAX_REPLY_BYTES)


def _wait(process: "subprocess.Popen[bytes]", timeout: float, *outputs: IO[bytes]) -> None:
    deadline = time.monotonic() + timeout
    while process.returncode is None:
        if time.monotonic() > deadline:
            raise _failure(
                f"did not answer within {timeout:g} second{'s' * (timeout != 1)}", "allow it longer with --timeout"
            )
        with suppress(subprocess.TimeoutExpired):
            process.wait(_POLL_SECONDS)
        if any(os.fstat(output.fileno()).st_size > MAX_REPLY_BYTES for output in outputs):
            raise _failure(f"printed more than {MAX_REPLY_BYTES:,} bytes")


def _end(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _last_words(output: IO[bytes]) -> str:
    output.seek(0)
    text = output.read(MAX_REPLY_BYTES).decode(errors="replace").strip()
    return f": {excerpt(text, _COMPLAINT)}" if text else ""


def _failure(what: str, hint: str = f"try the command in {KEY} by hand") -> Refused:
    return Refused(f"the model command {what}; nothing was changed", hint)
