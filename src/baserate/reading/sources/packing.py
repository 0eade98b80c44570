"""A file's content, out of any compression or zip, and which format that is."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath
from typing import IO, Any, Literal

from baserate.errors import refusal
from baserate.reading.table import reading_errors
from baserate.values.spelling import listing

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Format = Literal["text", "json", "parquet", "feather", "arrow stream", "workbook"]

HEAD_BYTES = 1 << 16
# zipfile raises RuntimeError for a password, and for a compression that it lacks.
FAILURES = (EOFError, RuntimeError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile)

_ZIP = b"PK\x03\x04"
_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": lambda file: gzip.GzipFile(fileobj=file),
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.BZ2File,
    rb"\xfd7zXZ\0": lzma.LZMAFile,
    rb"\(\xb5/\xfd|[P-_]\*M\x18": zstd.ZstdFile,
}
_FORMATS: dict[bytes, Format] = {
    rb"PAR1": "parquet",
    rb"ARROW1\0": "feather",
    rb"\xff\xff\xff\xff": "arrow stream",
    _ZIP: "workbook",
}
_EXPORT = "Export the table as CSV or Parquet."
_UNPACK = "Unpack it first."
_NOT_READ = {
    rb"\xd0\xcf\x11\xe0": "an old or password-protected workbook. Save it as plain xlsx or as CSV.",
    rb"RD[ABX][23]\n|X\n\0\0\0|A\n[23]\n\d{6}\n": f"an R data file. {_EXPORT}",
    rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}": f"a SAS file. {_EXPORT}",
    rb"<stata_dta>|[\x71-\x73][\x01\x02]\x01\0": f"a Stata file. {_EXPORT}",
    rb"\$FL[23]@": f"an SPSS file. {_EXPORT}",
    rb"SQLite format 3\0": f"an SQLite database. {_EXPORT}",
    rb".{8}DUCK[^ -~]": (
        "a DuckDB database. In place of data.path, write "
        "query: FROM read_duckdb('FILE', table_name = 'TABLE')"
    ),
    rb"ORC[^ -~]": f"an ORC file. {_EXPORT}",
    rb"Obj\x01": f"an Avro file. {_EXPORT}",
    rb"\x89HDF|MATLAB \d\.\d MAT": f"an HDF5 or MATLAB file. {_EXPORT}",
    rb"\x80[\x02-\x05]": f"a Python pickle, which is not safe to open. {_EXPORT}",
    rb"\x93NUMPY": f"a NumPy array. {_EXPORT}",
    rb"FEA1": f"a Feather file of version 1. {_EXPORT}",
    rb"PARE[^ -~]": "an encrypted Parquet file. Decrypt it first.",
    rb"%PDF-": f"a PDF. {_EXPORT}",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table|meta)\b": f"XML or a web page. {_EXPORT}",
    rb"version https://git-lfs": "only a Git LFS pointer. Fetch the file with git lfs pull.",
    rb".{257}ustar[\0 ]": f"a tar archive. {_UNPACK}",
    rb"7z\xbc\xaf|Rar!\x1a": f"a 7-Zip or RAR archive. {_UNPACK}",
    rb"\x04\x22M\x18|\xff\x06\0\0sNaPpY": f"compressed with LZ4 or Snappy. {_UNPACK}",
    b"|".join(_UNPACKERS): f"compressed twice over. {_UNPACK}",
}
_NOT_TABLES = re.compile(
    r"(?i)^(~\$|\.|(readme|licen[cs]e|manifest|thumbs\.db|desktop\.ini)\b)"
    r"|\.(md|pdf|docx?|pptx?|png|jpe?g|svg|html|ya?ml|toml|py|ipynb|r|sql|sh|crc|md5|sha256)$"
)


def may_be_table(name: str) -> bool:
    """Not a hidden file, nor what people and programs keep beside their data."""
    return not _NOT_TABLES.search(PurePath(name).name)


@contextmanager
def unpacked(path: Path, origin: str) -> Iterator[tuple[io.BufferedIOBase, io.BufferedIOBase]]:
    """The file's content, and the file itself to tell how far it has been read."""
    with reading_errors(origin, *FAILURES), path.open("rb") as file, ExitStack() as stack:
        start = file.read(16)
        file.seek(0)
        content: Any = file
        if start.startswith(_ZIP):
            archive = stack.enter_context(zipfile.ZipFile(file))
            if member := _only_table(archive, origin):
                content = stack.enter_context(archive.open(member))
            else:
                file.seek(0)
        for magic, unpacker in _UNPACKERS.items():
            if re.match(magic, start):
                content = stack.enter_context(unpacker(file))
        yield content, file


def _only_table(archive: zipfile.ZipFile, origin: str) -> str | None:
    """None for a workbook, which is a zip too."""
    names = [member.filename for member in archive.infolist() if not member.is_dir()]
    if "xl/workbook.bin" in names or "META-INF/manifest.xml" in names:
        message = "is an xlsb or OpenDocument file. Save it as xlsx or as CSV."
        raise refusal(message, place=origin)
    if any(name.lower().startswith("xl/") for name in names):
        return None
    tables = [name for name in names if may_be_table(name)]
    if len(tables) != 1:
        held = f"several files, {listing(tables, 4)}" if tables else "no table"
        message = f"is a zip that holds {held}. Unpack it, and name what is to be read."
        raise refusal(message, place=origin)
    return tables[0]


def format_of(head: bytes, origin: str) -> Format:
    """Go by the content, since exports are often misnamed."""
    for magic, kind in _FORMATS.items():
        if re.match(magic, head):
            return kind
    for magic, described in _NOT_READ.items():
        if re.match(magic, head, re.DOTALL):
            raise refusal(f"is {described}", place=origin)
    # Without byte-order marks and zeros, the start of UTF-16 looks like ASCII too.
    text = head[:4096].lstrip(b"\xef\xbb\xbf\xff\xfe").replace(b"\0", b"")
    return (
        "json"
        if re.match(rb'(\s*(#|//|```).*\n){0,5}\s*(\{\s*["}]|\[\s*[\[\]{])', text)
        else "text"
    )


def seekable(content: Path | bytes) -> Path | io.BytesIO:
    return io.BytesIO(content) if isinstance(content, bytes) else content
