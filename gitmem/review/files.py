"""Writing a file so that a reader, or a crash, sees all of it or none."""

import os
from contextlib import suppress


def write_whole(path: str, data: bytes, *, mode: int = 0o666, sync: bool = True) -> None:
    draft = write_draft(path + ".draft", data, mode=mode, sync=sync)
    os.replace(draft, path)
    if sync:
        sync_folder(os.path.dirname(path))


def write_draft(path: str, data: bytes, *, mode: int = 0o666, sync: bool = True) -> str:
    remove(path)
    try:
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            stream.write(data)
            stream.flush()
            if sync:
                os.fsync(stream.fileno())
    except OSError:
        remove(path)
        raise
    return path


def read_if_there(path: str) -> bytes | None:
    try:
        with open(path, "rb") as stream:
            return stream.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


def remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)


def sync_folder(path: str) -> None:
    # Windows cannot open a folder, and some file systems cannot sync one.
    with suppress(OSError):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
