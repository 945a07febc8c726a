"""Writing a file so that it is either complete or untouched."""

import io
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO, Any, BinaryIO

from gaintree.errors import GaintreeError

StrPath = str | os.PathLike[str]
Output = StrPath | IO[Any]
"""A path, or a file object that is open for text or bytes."""


def suffix_of(output: Output, format: str | None, default: str) -> str:
    """Return the suffix of a format or else of an output. A file object may have only `default`."""
    if format is not None:
        return f".{str(format).lower().removeprefix('.')}"
    if isinstance(output, str | os.PathLike):
        return Path(output).suffix.lower()
    return Path(str(getattr(output, "name", ""))).suffix.lower() or default


def check_output(path: Output, inputs: Iterable[StrPath] = ()) -> None:
    """Refuse, before any work is done, an output path that is unusable or is an input."""
    if not isinstance(path, str | os.PathLike):
        if not hasattr(path, "write"):
            raise GaintreeError(f"Cannot write to {path!r}. Give a path or an open file.")
        return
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
def atomic_write(path: Output, inputs: Iterable[StrPath] = ()) -> Iterator[BinaryIO]:
    """Open a file that replaces `path`, or is copied to a file object, once the block ends."""
    check_output(path, inputs)
    try:
        with _opened(path) as file:
            yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise GaintreeError(f"Cannot write {path}: {error.strerror or error}.") from error


def _opened(output: Output) -> AbstractContextManager[BinaryIO]:
    if not isinstance(output, str | os.PathLike):
        return _copied_to(output)
    path = Path(output).expanduser()
    # Opening /dev/stdout again would empty a file that the shell is adding to.
    if (descriptor := _descriptor_named(path)) is not None:
        return open(descriptor, "wb", closefd=False)
    # A device or pipe must be written to and never replaced.
    if path.exists() and not path.is_file():
        return path.open("wb")
    return _replacing(path.resolve())


@contextmanager
def _copied_to(file: IO[Any]) -> Iterator[BinaryIO]:
    if getattr(file, "closed", False):
        raise GaintreeError("Cannot write to a file that is closed.")
    yield (draft := io.BytesIO())
    if not hasattr(file, "encoding"):
        file.write(draft.getvalue())
    elif hasattr(file, "buffer"):
        # Every format here is UTF-8, whichever encoding the file was opened with.
        file.flush()
        file.buffer.write(draft.getvalue())
    else:
        try:
            file.write(draft.getvalue().decode())
        except UnicodeDecodeError:
            raise GaintreeError(
                "This format is not text. Give a binary file, such as BytesIO."
            ) from None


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
