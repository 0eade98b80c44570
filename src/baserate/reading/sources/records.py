"""The rows and fields of a block of delimited text.

Polars skips what lies beyond the columns it is asked for, so it would not notice a row that an
unquoted comma has shifted. These functions do, by looking at the separators alone.
"""

import csv
import io
import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from baserate.errors import refusal
from baserate.reading.sources.text import CR, LF

QUOTE, SPACE = b'" '
_FITS_IN_CACHE = 1 << 18


@dataclass(frozen=True)
class Records:
    """Whole rows, quoted as RFC 4180 has it."""

    text: bytes
    ends: NDArray[np.intp]  # where each row's line feed is
    fields: NDArray[np.intp]  # how many fields each row has

    def row(self, index: int) -> bytes:
        return self.text[self.ends[index - 1] + 1 if index else 0 : self.ends[index]]

    def empty(self, separator: str) -> NDArray[np.bool_]:
        """The rows that hold nothing but separators, spaces and quotes."""
        filler = f'{separator} \t\r\n"'.encode()
        is_content = np.ones(256, np.bool_)
        is_content[list(filler)] = False
        data = np.frombuffer(self.text, np.uint8)
        starts = np.append(0, self.ends[:-1] + 1)
        second = np.minimum(starts + 1, self.ends)
        empty: NDArray[np.bool_] = ~(is_content[data[starts]] | is_content[data[second]])
        if np.count_nonzero(empty) > 1000:
            return ~np.logical_or.reduceat(is_content[data], starts)
        for index in np.flatnonzero(empty):
            empty[index] = not self.row(int(index)).strip(filler)
        return empty


def count_byte(text: bytes, byte: int) -> int:
    """Five times as fast as `bytes.count`."""
    data = np.frombuffer(text, np.uint8)
    steps = range(0, len(data), _FITS_IN_CACHE)
    return sum(int(np.count_nonzero(data[at : at + _FITS_IN_CACHE] == byte)) for at in steps)


def quotes_look_plain(text: bytes) -> bool:
    """Whether the quotes pair up, and none follows a space as in `1, "a"`."""
    if count_byte(text, QUOTE) % 2:
        return False
    data = np.frombuffer(text, np.uint8)
    return SPACE not in text or not ((data[:-1] == SPACE) & (data[1:] == QUOTE)).any()


def split_records(
    lines: bytes, separator: str, origin: str, first_row: int
) -> tuple[Records, bytes]:
    """The whole rows among these lines, and the rest: a row whose quote is still open."""
    data = np.frombuffer(lines, np.uint8)
    at = np.flatnonzero((data == LF) | (data == ord(separator)) | (data == QUOTE))
    kinds = data[at]
    if QUOTE in lines:
        is_quote = kinds == QUOTE
        if not _quotes_are_regular(data, at[is_quote], separator):
            regular, rest = _requote(lines, separator, origin, first_row)
            return split_records(regular, separator, origin, first_row)[0], rest
        outside = ~(np.logical_xor.accumulate(is_quote) | is_quote)
        at, kinds = at[outside], kinds[outside]
    last_fields = np.flatnonzero(kinds == LF)
    ends = at[last_fields]
    cut = ends[-1] + 1 if len(ends) else 0
    return Records(lines[:cut], ends, np.diff(last_fields, prepend=-1)), lines[cut:]


def _quotes_are_regular(data: NDArray[np.uint8], quotes: NDArray[np.intp], separator: str) -> bool:
    """Whether quotes only open at the start of a field and close at its end."""
    borders = np.zeros(256, np.bool_)
    borders[[ord(separator), LF, CR, QUOTE]] = True
    # Before the first byte, index -1 finds the line feed that ends the block.
    return bool(borders[data[quotes[::2] - 1]].all() and borders[data[quotes[1::2] + 1]].all())


def _requote(lines: bytes, separator: str, origin: str, first_row: int) -> tuple[bytes, bytes]:
    """Rewrite inch marks and padded quotes, which spreadsheets accept and Polars does not."""
    unpadded = re.sub(rf'" +(?=[{separator}\r\n])'.encode(), b'"', lines)
    source = unpadded.splitlines(keepends=True)
    # Latin-1 carries any byte through unchanged.
    decoded = (line.decode("latin-1") for line in source)
    reader = csv.reader(decoded, delimiter=separator, skipinitialspace=True, strict=True)
    output = io.StringIO()
    writer = csv.writer(output, delimiter=separator)
    lines_used = rows = 0
    try:
        for row in reader:
            writer.writerow(row)
            lines_used, rows = reader.line_num, rows + 1
    except csv.Error as error:
        if "end of data" not in str(error):
            raise refusal(
                "a quoted value is not closed where its field ends. Close the quote, and double "
                'any quote inside it ("").',
                place=f"{origin}:{first_row + rows}",
            ) from error
    return output.getvalue().encode("latin-1"), b"".join(source[lines_used:])
