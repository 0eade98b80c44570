"""A text file, packed or not, as blocks of UTF-8 whose lines end in LF or CRLF."""

import codecs
from collections.abc import Generator
from io import BufferedIOBase
from pathlib import Path

import numpy as np

from baserate.errors import BaserateError, refusal
from baserate.reading.sources.packing import unpacked
from baserate.values.decoding import decoded

LF, CR = b"\n\r"
BLOCK_BYTES = 8 << 20
MAX_ROW_BYTES = 16 << 20


def text_blocks(
    path: Path, origin: str, encoding: str | None, size: int
) -> Generator[tuple[bytes, float]]:
    """Blocks cut anywhere but inside a CRLF, each with the share of the file read so far."""
    decoder = None if encoding is None else _decoder(encoding)
    settled, after_cr = encoding is not None, False
    with unpacked(path, origin) as (content, file):
        total = max(path.stat().st_size, 1)
        try:
            while block := content.read(size):
                # ASCII reads the same in every candidate, so the choice waits for other bytes.
                if not settled and not block.isascii():
                    block += _to_character_boundary(content, block)
                    if (match := decoded(block)) is None:
                        raise wrong_encoding(origin)
                    decoder, settled = _decoder(match.encoding), True
                if decoder:
                    block = decoder.decode(block).encode()
                if after_cr:
                    block = block.removeprefix(b"\n")
                after_cr = block.endswith(b"\r")
                yield _without_bare_cr(block), file.tell() / total
            if decoder:
                decoder.decode(b"", final=True)
        except UnicodeError as error:
            raise wrong_encoding(origin) from error


def wrong_encoding(place: str) -> BaserateError:
    return refusal(
        "is not readable text. Set data.encoding to the file's encoding, such as cp1252, "
        "utf-16-le or shift_jis, or save it as UTF-8.",
        place=place,
    )


def _to_character_boundary(content: BufferedIOBase, block: bytes) -> bytes:
    """The bytes that bring a block to an even length and an ASCII end, cutting no character."""
    extra = b""
    while len(extra) < 4096 and ((len(block) + len(extra)) % 2 or (extra or block)[-1] > 127):
        if not (byte := content.read(1)):
            break
        extra += byte
    return extra


def _decoder(encoding: str) -> codecs.IncrementalDecoder | None:
    """None for UTF-8, which Polars takes as it is."""
    codec = codecs.lookup(encoding)
    return None if codec.name == "utf-8" else codec.incrementaldecoder()


def _without_bare_cr(block: bytes) -> bytes:
    if CR in block:
        data = np.frombuffer(block, np.uint8)
        if block[-1] == CR or ((data[:-1] == CR) & (data[1:] != LF)).any():
            return block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return block
