"""What the top of a delimited file shows: its separator, its header and its row width."""

import csv
import io
import re
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from baserate.errors import refusal
from baserate.reading.header import HEAD_ROWS, find_header, names_held
from baserate.reading.sources.text import text_blocks, wrong_encoding
from baserate.reading.table import Wanted

_SEPARATORS = ",;\t|"
_TOP_BYTES = 1 << 20


@dataclass(frozen=True)
class Layout:
    separator: str
    header: list[str]  # a name for every field of a row, if only an empty one
    header_row: int  # counted from 1
    header_lines: int  # lines up to the end of the header; a quoted cell can hold several
    sample: list[list[str]]  # the first rows below the header


def read_layout(
    path: Path, origin: str, encoding: str | None, wanted: Sequence[Wanted]
) -> Layout | None:
    """None if the file is blank."""
    with closing(text_blocks(path, origin, encoding, _TOP_BYTES)) as blocks:
        head, _ = next(blocks, (b"", 1.0))
    if b"\0" in head[:4096]:
        raise wrong_encoding(origin)
    text = head.decode("utf-8-sig", "replace")
    if not text.strip():
        return None
    lines = list(islice(io.StringIO(text), HEAD_ROWS))
    if len(head) >= _TOP_BYTES and len(lines) > 1:
        lines.pop()  # it may be cut
    stated = re.match(r'"?sep=([ -~\t])"?\s*$', lines[0], re.IGNORECASE)
    joined = "".join(lines)
    separators = stated[1] if stated else [s for s in _SEPARATORS if s in joined] or ","
    layouts = [layout for s in separators if (layout := _layout(lines, s, wanted))]
    if not layouts:
        message = "has no header row. Its first line is too long, or a quote is not closed."
        raise refusal(message, place=origin)
    return max(layouts, key=lambda layout: _fit(layout, wanted))


def _fit(layout: Layout, wanted: Sequence[Wanted]) -> tuple[int, int, int, int]:
    width = len(layout.header)
    agreeing = sum(len(row) == width for row in layout.sample)
    rows_split = agreeing + 1 if width > 1 else 0
    return names_held(layout.header, wanted), rows_split, agreeing - len(layout.sample), width


def _layout(lines: list[str], separator: str, wanted: Sequence[Wanted]) -> Layout | None:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows: list[list[str]] = []
    line_ends = []
    with suppress(csv.Error):  # the rows before an overlong field may still hold the header
        for row in reader:
            is_hint = not rows and lines[0].lower().lstrip('"').startswith("sep=")
            rows.append([] if is_hint else row)
            line_ends.append(reader.line_num)
    if not rows:
        return None
    index = find_header(rows, wanted)
    header, header_lines = rows[index], line_ends[index]
    sample = [row for row in rows[index + 1 :] if "".join(row).strip()]
    if sample and all(len(row) == len(header) + 1 for row in sample):
        if not any(row[-1].strip() for row in sample) and _ends_with_spare(sample, separator):
            header = [*header, ""]
        elif _has_row_names(sample, lines[header_lines], separator):
            header = ["", *header]
    return Layout(separator, header, index + 1, header_lines, sample)


def _ends_with_spare(sample: list[list[str]], separator: str) -> bool:
    """Whether a separator closes each row, rather than a decimal comma shifting a blank along."""
    return separator != "," or any("." in cell for row in sample for cell in row)


def _has_row_names(sample: list[list[str]], first_line: str, separator: str) -> bool:
    """R's write.table starts each row with a name that has no cell in the header.

    Unquoted decimal commas add a field too, so between commas only R's quoted numbers count.
    """
    names = [row[0] for row in sample]
    if len(set(names)) < len(names):
        return False
    is_quoted = first_line.startswith('"')
    if separator == ",":
        return is_quoted and all(name.isdigit() for name in names)
    return is_quoted or names == [str(number + 1) for number in range(len(names))]
