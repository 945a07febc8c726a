"""JSON Lines, or one JSON array of objects, read as text so that it is typed as CSV is."""

import json
from collections.abc import Iterator
from itertools import chain

import polars as pl

from gaintree.data.variants import SPACES, trimmed
from gaintree.errors import DataError
from gaintree.files.raw_table import Chunk, RawTable, check_width
from gaintree.files.source import Source

# Numbers stay as they were written, so that no digit is lost before the column has a type.
# Decimals are bytes, to tell them from quoted ones.
_DECODER = json.JSONDecoder(parse_float=str.encode, parse_int=str, parse_constant=str, strict=False)


def read(source: Source) -> RawTable:
    """Open a file of JSON objects. A key first seen in a later chunk is added to `names` then."""
    names: list[str] = []
    native: set[int] = set()
    chunks = _chunks(source, names, native)
    first = next(chunks)
    if not names:
        raise DataError(f"{source.name} has no columns. Check that it was saved in full.")
    return RawTable(
        names, chain([first], chunks), has_null=True, native_numbers=native, quotes_text=True
    )


def _chunks(source: Source, names: list[str], native: set[int]) -> Iterator[Chunk]:
    keys: dict[str, object] = {}
    for objects in _blocks(source):
        for each in objects.values():
            keys.update(each)
        check_width(len(keys), source.name)
        names[:] = map(trimmed, keys)
        columns = []
        try:
            for position, key in enumerate(keys):
                values = [each.get(key) for each in objects.values()]
                types = set(map(type, values)) - {type(None)}
                if bytes in types:
                    native.add(position)
                if types == {bytes}:
                    columns.append(pl.Series(str(position), values, pl.Binary).cast(pl.String))
                else:
                    texts = values if types <= {str} else list(map(_text, values))
                    columns.append(pl.Series(str(position), texts, pl.String))
            yield Chunk(pl.DataFrame(columns), pl.Series(list(objects), dtype=pl.Int64))
        except UnicodeError:
            raise DataError(f"{source.name} has a \\u escape that is half a character.") from None


def _blocks(source: Source) -> Iterator[dict[int, dict[str, object]]]:
    number = 1
    while text := source.block():
        if number == 1 and text.lstrip().startswith("["):
            items = _decoded(text + "".join(iter(source.block, "")), 1, source)
            numbered = list(enumerate(items if isinstance(items, list) else [], 1))
        else:
            lines = text.removesuffix("\n").split("\n")
            filled = ((at, line) for at, line in enumerate(lines, number) if line.strip(SPACES))
            numbered = [(at, _decoded(line, at, source)) for at, line in filled]
            number += len(lines)
        yield {at: _as_object(item, at, source) for at, item in numbered}


def _decoded(text: str, number: int, source: Source) -> object:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        number, reason = number + error.lineno - 1, error.msg
    except RecursionError:
        reason = "nested too deeply"
    raise DataError(
        f"Line {number:,} of {source.name} is not valid JSON ({reason}). "
        'Each line must be one object, such as {"age": 41, "job": "nurse"}.'
    )


def _as_object(item: object, number: int, source: Source) -> dict[str, object]:
    if not isinstance(item, dict):
        raise DataError(
            f"Row {number:,} of {source.name} is not a JSON object. "
            'Write each row with its column names, as in {"age": 41, "job": "nurse"}.'
        )
    return item


def _text(value: object) -> str | None:
    if isinstance(value, bytes):
        return value.decode()
    if value is None or isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, default=bytes.decode)
