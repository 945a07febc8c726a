"""Writing a file so that it is either complete or untouched."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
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
    # A device or pipe, such as /dev/stdout, must be written to and never replaced.
    is_stream = given.exists() and not given.is_file()
    output = given if is_stream else given.resolve()
    draft = output if is_stream else output.with_name(f".gaintree-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("wb") as file:
            if not is_stream and output.exists():
                shutil.copymode(output, draft)
            yield file
            if not is_stream:
                file.flush()
                os.fsync(file.fileno())
        if not is_stream:
            draft.replace(output)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise GaintreeError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        if not is_stream and draft.exists():
            draft.unlink()
