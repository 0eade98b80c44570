"""A logo file, verified to be a self-contained image and small enough to embed."""

import io
import re
import warnings
from pathlib import Path
from xml.parsers import expat

from PIL import Image, ImageFile, ImageOps

from baserate.core.inputs import Logo
from baserate.scenario.files import read_bytes

MAX_FILE_BYTES = 10_000_000
MAX_EMBEDDED_BYTES = 45_000  # 60 KB in base64, of the page's 400
MAX_PIXELS = 25_000_000

_LONGEST_SIDE = 800
_SVG_ROOT = "http://www.w3.org/2000/svg svg"
_ACTIVE_ELEMENTS = {"script", "foreignobject", "handler", "set", "animate", "iframe"}
_EMBEDDED = r"#|data:image/(?:png|jpeg);"
# A backslash is refused too, since CSS escapes can spell any of the others.
_OUTSIDE_IN_CSS = re.compile(
    rf"""(?:url|src)\((?![\s"']*(?:{_EMBEDDED}))|@import|image-set|\\""", re.IGNORECASE
)
_NOT_AN_IMAGE = "it is not a PNG, JPEG or SVG image, or it is damaged. Export it again."
_NOT_SELF_CONTAINED = (
    "the SVG holds a script or refers to something outside itself. "
    "Export it as a plain SVG or a PNG."
)


class _NotSelfContainedError(Exception):
    """Stops the XML parser at the first script or outside reference."""


def read_logo(file: Path) -> Logo:
    content = read_bytes(file, MAX_FILE_BYTES)
    if content.startswith((b"\x89PNG", b"\xff\xd8")):
        return _raster(content)
    _check_svg(content)
    return Logo("image/svg+xml", content)


def _raster(content: bytes) -> Logo:
    too_many_pixels = f"it has over {MAX_PIXELS:,} pixels. Export it smaller."
    # Importing WeasyPrint makes Pillow accept cut-off files, for the whole process.
    lenient, ImageFile.LOAD_TRUNCATED_IMAGES = ImageFile.LOAD_TRUNCATED_IMAGES, False
    try:
        with warnings.catch_warnings(action="ignore"):  # of large images and odd EXIF data
            image = Image.open(io.BytesIO(content), formats=("PNG", "JPEG"))
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            image.load()
            form = "PNG" if image.format == "PNG" else "JPEG"
            if len(content) > MAX_EMBEDDED_BYTES or max(image.size) > 2 * _LONGEST_SIDE:
                content = _shrunk(image, form)
    except Image.DecompressionBombError:
        raise ValueError(too_many_pixels) from None
    except (OSError, SyntaxError, ValueError):  # Pillow raises all three for damaged files
        raise ValueError(_NOT_AN_IMAGE) from None
    finally:
        ImageFile.LOAD_TRUNCATED_IMAGES = lenient
    return Logo(f"image/{form.lower()}", content)


def _shrunk(original: Image.Image, form: str) -> bytes:
    image = ImageOps.exif_transpose(original).convert("RGBA" if form == "PNG" else "RGB")
    image.info.clear()  # a colour profile alone can outweigh the limit
    side = _LONGEST_SIDE
    while True:
        image.thumbnail((side, side))
        stream = io.BytesIO()
        image.save(stream, form, quality=85)
        if stream.tell() <= MAX_EMBEDDED_BYTES:
            return stream.getvalue()
        side = side * 3 // 4


def _check_svg(content: bytes) -> None:
    elements: list[str] = []
    styles: list[str] = []

    def refuse(*_: object) -> None:
        raise _NotSelfContainedError

    def start(tag: str, attributes: dict[str, str]) -> None:
        if not elements and tag != _SVG_ROOT:
            raise ValueError
        elements.append(_local(tag))
        if elements[-1] in _ACTIVE_ELEMENTS or any(map(_reaches_out, attributes.items())):
            refuse()

    def text(data: str) -> None:
        if "style" in elements:
            styles.append(data)

    def instruction(target: str, _data: str) -> None:
        if target == "xml-stylesheet":
            refuse()

    parser = expat.ParserCreate(namespace_separator=" ")
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _tag: elements.pop()
    parser.CharacterDataHandler = text
    parser.ProcessingInstructionHandler = instruction
    parser.EntityDeclHandler = refuse
    try:
        parser.Parse(content[:MAX_EMBEDDED_BYTES], len(content) <= MAX_EMBEDDED_BYTES)
        if _OUTSIDE_IN_CSS.search("".join(styles)):
            refuse()
    except _NotSelfContainedError:
        raise ValueError(_NOT_SELF_CONTAINED) from None
    except (expat.ExpatError, ValueError, LookupError):
        raise ValueError(_NOT_AN_IMAGE) from None
    if len(content) > MAX_EMBEDDED_BYTES:
        raise ValueError(
            f"the SVG is over {MAX_EMBEDDED_BYTES // 1000} KB. Simplify it, or export it as a PNG."
        )


def _local(name: str) -> str:
    return name.rpartition(" ")[2].lower()


def _reaches_out(attribute: tuple[str, str]) -> bool:
    name, value = attribute
    if _local(name) in ("href", "src", "base"):
        return not re.match(_EMBEDDED, value.strip())
    if " " in name:  # a drawing program's own notes, which no renderer reads
        return False
    return _local(name).startswith("on") or _OUTSIDE_IN_CSS.search(value) is not None
