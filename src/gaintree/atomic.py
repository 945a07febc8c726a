"""Writing a file so that it is either complete or untouched."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import BinaryIO

from gaintree.errors import GaintreeError

StrPath = str | os.PathLike[str]


def check_output(path: StrPath, inputs: Iterable[StrPath] = ()) -> None:
    """Refuse, before any work is done, an output path that is unusable or is an input."""
    output = Path(path).expanduser()
    if str(path) == "-":
        raise GaintreeError("This output needs a file name, not -.")
    if output.is_dir():
        raise GaintreeError(f"Cannot write {path}: it is a folder. Give a file name.")
    if not output.parent.is_dir():
        raise GaintreeError(f"Cannot write {path}: there is no folder {output.parent}.")
    sources = (Path(source).expanduser() for source in inputs)
    if output.is_file() and any(source.exists() and output.samefile(source) for source in sources):
        raise GaintreeError(f"{path} is an input and would be overwritten. Choose another name.")


@contextmanager
def atomic_write(path: StrPath, inputs: Iterable[StrPath] = ()) -> Iterator[BinaryIO]:
    """Open a file that replaces `path` only once the block has finished."""
    check_output(path, inputs)
    given = Path(path).expanduser()
    try:
        with _opened(given) as file:
            yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise GaintreeError(f"Cannot write {path}: {error.strerror or error}.") from error


def _opened(path: Path) -> AbstractContextManager[BinaryIO]:
    # Opening /dev/stdout again would empty a file that the shell is adding to.
    if (descriptor := _descriptor_named(path)) is not None:
        return open(descriptor, "wb", closefd=False)
    # A device or pipe must be written to and never replaced.
    if path.exists() and not path.is_file():
        return path.open("wb")
    return _replacing(path.resolve())


def _descriptor_named(path: Path) -> int | None:
    """Return the open file descriptor that a path such as /dev/stdout stands for, if any."""
    if not path.exists():
        return None
    while path.parent.resolve() != Path("/dev/fd").resolve():
        if not path.is_symlink():
            return None
        path = path.parent / path.readlink()
    return int(path.name)


@contextmanager
def _replacing(output: Path) -> Iterator[BinaryIO]:
    draft = output.with_name(f".gaintree-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("wb") as file:
            if output.exists():
                shutil.copymode(output, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(output)
    finally:
        if draft.exists():
            draft.unlink()
