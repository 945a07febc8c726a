"""Opening a local file or standard input, and reading its text in blocks."""

import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from gaintree.atomic import StrPath
from gaintree.errors import DataError, suggestion

BLOCK_CHARS = 6_000_000
MOST_LINE_CHARS = 50_000_000
_CLUSTER_HINT = "fit or predict with --cluster local (client= in Python)"
_ENCODING_HINT = (
    "name it with --encoding, for example gb18030 (Chinese), cp1252 (Western) or utf-16"
)


class Span(NamedTuple):
    """A stretch of a file: rows of a Parquet file, or bytes of a delimited one; all if empty."""

    start: int
    stop: int
    first_row: int
    is_last: bool = True


class Source:
    """An open file, with gzip undone. `name` is what messages call it."""

    def __init__(self, path: Path | None, name: str, encoding: str, stack: ExitStack) -> None:
        self.path, self.name, self.encoding = path, name, encoding
        self._stack, self._pending = stack, ""
        stored: Any = stack.enter_context(path.open("rb", 0)) if path else sys.stdin.buffer
        self._size = path.stat().st_size if path and path.is_file() else 0
        self.stream = self._stored = self._buffered(stored)
        self.is_gzip = self.stream.peek().startswith(b"\x1f\x8b")
        if self.is_gzip:
            self.stream = self._buffered(stack.enter_context(gzip.GzipFile(fileobj=self.stream)))
        self.start = self.stream.peek()
        self.suffix = Path(name.lower().removesuffix(".gz")).suffix

    def _buffered(self, stream: Any) -> io.BufferedReader:
        buffered = io.BufferedReader(stream, 1 << 16)
        self._stack.callback(buffered.detach)  # standard input must stay open
        return buffered

    @cached_property
    def _text(self) -> io.TextIOWrapper:
        text = io.TextIOWrapper(self.stream, self.encoding)
        self._stack.callback(text.detach)
        return text

    def confine(self, span: Span) -> None:
        """Read from now on only that span of a plain text file."""
        self._stored.seek(span.start)
        self.stream = self._buffered(io.BytesIO(self._stored.read(span.stop - span.start)))
        self._pending = ""
        vars(self).pop("_text", None)

    def path_or_bytes(self) -> Path | bytes:
        """Return the file in a form that a reader can jump about in."""
        return self.path if self.path and self._size and not self.is_gzip else self.stream.read()

    def progress(self) -> float | None:
        """Return the share of the file that has been read, if its size is known."""
        return min(self._stored.tell() / self._size, 1.0) if self._size else None

    def opening(self) -> str:
        """Return the first lines without using them up, refusing what is not text."""
        text = self._read(1 << 16).lstrip("\ufeff")
        for _ in range(20 - text.count("\n")):  # a wide table has few lines in that much
            text += self._read(0) if len(text) < BLOCK_CHARS else ""
        if not text.strip():
            raise DataError(f"{self.name} is empty. Check that it was saved or exported in full.")
        if sum(map(text.count, "\0\1\2\3\4\5\6\7\b")) * 100 > len(text) + 200:
            raise DataError(
                f"{self.name} holds binary data, not a table that gaintree can read. "
                f"If it is text in another encoding, {_ENCODING_HINT}."
            )
        self._pending = text
        return text

    def block(self) -> str:
        """Return the next few megabytes as whole lines, or "" at the end."""
        text, self._pending = self._pending, ""
        return text if len(text) >= BLOCK_CHARS // 2 else text + self._read(BLOCK_CHARS)

    def line(self) -> str:
        """Return the next line, or "" at the end."""
        line, newline, self._pending = self._pending.partition("\n")
        return line + newline or self._read(0)

    def put_back(self, text: str) -> None:
        """Make `text` the next thing to be read."""
        self._pending = text + self._pending

    def _read(self, size: int) -> str:
        with explained(self.name, self.encoding):
            text, rest = self._text.read(size), self._text.readline(MOST_LINE_CHARS)
        if len(rest) == MOST_LINE_CHARS:
            raise DataError(
                f"{self.name} has a line of over {MOST_LINE_CHARS:,} characters, which is more "
                "than gaintree reads. Check that it is a table with one case per line."
            )
        return text + rest


@contextmanager
def explained(name: str, encoding: str) -> Iterator[None]:
    """Turn a failure to read or decode a file into a message for the user."""
    try:
        yield
    except UnicodeError:
        raise DataError(
            f"{name} is not {encoding.upper()} text. If it is a table in another encoding, "
            f"{_ENCODING_HINT}."
        ) from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise DataError(f"{name} is a damaged or incomplete gzip file. Copy it again.") from None
    except OSError as error:
        raise DataError(f"Cannot read {name}: {error.strerror or error}.") from None


@contextmanager
def open_source(path: StrPath, encoding: str) -> Iterator[Source]:
    """Open a local file, or standard input for "-"."""
    name = os.fspath(path)
    with ExitStack() as stack:
        with explained(name, encoding):
            file = None if name == "-" else _existing(name)
            source = Source(file, name if file else "standard input", encoding, stack)
        yield source


def _existing(name: str) -> Path:
    file = Path(name).expanduser().absolute()
    if file.is_dir():
        raise DataError(
            f"{name!r} is a folder. Give a file in it or, to read all, {_CLUSTER_HINT}."
        )
    if file.exists():
        return file
    if "://" in name:
        raise DataError(f"Cannot read {name}: gaintree reads local files only. Download it first.")
    if "*" in name:
        raise DataError(f"{name!r} is a pattern. Give one file or, to read all, {_CLUSTER_HINT}.")
    neighbours = [each.name for each in file.parent.iterdir()] if file.parent.is_dir() else []
    hint = suggestion(file.name, neighbours)
    raise DataError(f"There is no file {name}. {hint if hint.endswith('?') else 'Check the path.'}")
