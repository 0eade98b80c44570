"""Refuse a workbook that would not fit in memory. fastexcel would end the process instead."""

import re
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from baserate.errors import refusal
from baserate.reading.sources.packing import seekable

MAX_UNPACKED_BYTES = 1 << 30
MAX_CELLS = 50_000_000

_SCAN_BYTES = 8 << 20


def check_size(content: Path | bytes, origin: str) -> None:
    with ZipFile(seekable(content)) as archive:
        if not any(name.lower().startswith("xl/") for name in archive.namelist()):
            raise refusal("is an archive, not a workbook. Unpack it first.", place=origin)
        if excess := _excess(archive):
            raise refusal(f"the workbook {excess}. Save the table as CSV or Parquet.", place=origin)


def _excess(archive: ZipFile) -> str | None:
    members = archive.infolist()
    byte_limit = f"the limit of {MAX_UNPACKED_BYTES >> 20:,} MiB"
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        return f"unpacks to more than {byte_limit}"
    shared = b"".join(archive.read(m) for m in members if "sharedstrings" in m.filename.lower())
    lengths = [len(text[0]) for text in re.finditer(rb"(?s).*?(?:/si>|<si/>|$)", shared)]
    for sheet in (member for member in members if "sheets/" in member.filename):
        cells = _extent(archive, sheet)
        if cells > MAX_CELLS:
            return f"has a sheet that spans more than the limit of {MAX_CELLS:,} cells"
        may_swell = cells * max(lengths) > MAX_UNPACKED_BYTES
        if may_swell and _text_bytes(archive, sheet, lengths) > MAX_UNPACKED_BYTES:
            return f"has a sheet with more text than {byte_limit}"
    return None


def _extent(archive: ZipFile, sheet: ZipInfo) -> int:
    """Rows times columns, from above. fastexcel allocates that many cells, filled or not."""
    rows, columns = 0, 26
    for block in xml_blocks(archive, sheet):
        # Formatting alone (<c .../>) takes no room.
        for letters in set(re.findall(rb' r="([A-Z]{2,3})\d+"[^>/]*>', block)):
            columns = max(columns, column_number(letters) + 1)
        if last := re.match(rb'(?s).* r="[A-Z]+(\d{1,12})"[^>/]*>', block):
            rows = max(rows, int(last[1]))
    return rows * columns


def _text_bytes(archive: ZipFile, sheet: ZipInfo, lengths: list[int]) -> int:
    """A text is stored once in the file, but once for each of its cells in memory."""
    return sum(
        lengths[min(int(index), len(lengths) - 1)]
        for block in xml_blocks(archive, sheet)
        for index in re.findall(rb't="s"[^>]*><v>(\d{1,12})<', block)
    )


def column_number(letters: bytes) -> int:
    """A is 0."""
    return sum((code - 64) * 26**place for place, code in enumerate(reversed(letters))) - 1


def xml_blocks(archive: ZipFile, member: ZipInfo) -> Iterator[bytes]:
    """Cut after a row, or where there is none after a tag, so that no cell is lost at a cut."""
    rest = b""
    with archive.open(member) as xml:
        while block := xml.read(_SCAN_BYTES):
            cut = block.rfind(b"row>") + 1 or block.rfind(b"/>") + 1 or len(block)
            yield rest + block[:cut]
            rest = block[cut:]
    yield rest
