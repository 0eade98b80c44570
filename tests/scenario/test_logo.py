import io
import random

import pytest
from PIL import Image

from baserate.core.inputs import Logo
from baserate.scenario.logo import MAX_EMBEDDED_BYTES
from tests.scenario.samples import RATES

WITH_LOGO = RATES + "logo: logo.img"


def noise(form, side):
    stream = io.BytesIO()
    pixels = random.Random(0).randbytes(side * side * 3)
    Image.frombytes("RGB", (side, side), pixels).save(stream, form)
    return stream.getvalue()


def svg(inside, before=""):
    return f'{before}<svg xmlns="http://www.w3.org/2000/svg">{inside}</svg>'.encode()


@pytest.mark.parametrize(
    ("media_type", "content"),
    [
        ("image/png", noise("PNG", 8)),
        ("image/jpeg", noise("JPEG", 8)),
        ("image/svg+xml", svg("""<use href="#a" fill="url( '#b')"/><style>a{fill:red}</style>""")),
    ],
    ids=["png", "jpeg", "svg"],
)
def test_a_small_logo_is_kept_as_it_is(tmp_path, read, media_type, content):
    (tmp_path / "logo.img").write_bytes(content)
    assert read(WITH_LOGO).look.logo == Logo(media_type, content)


@pytest.mark.parametrize("form", ["PNG", "JPEG"])
def test_a_large_logo_is_scaled_down(tmp_path, read, form):
    (tmp_path / "logo.img").write_bytes(noise(form, 500))
    content = read(WITH_LOGO).look.logo.content
    assert len(content) <= MAX_EMBEDDED_BYTES
    assert Image.open(io.BytesIO(content)).format == form


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b"some text", "not a PNG"),
        (b"<html/>", "not a PNG"),
        (noise("GIF", 8), "not a PNG"),
        (noise("PNG", 30)[:200], "damaged"),
        (svg("<g/>" * 20_000), "over 45 KB"),
        (svg("<script/>"), "script"),
        (svg('<g onload="f()"/>'), "script"),
        (svg('<image href="other.png"/>'), "outside itself"),
        (svg('<g fill="URL(other.svg#a)"/>'), "outside itself"),
        (svg("<style>@imp<!-- -->ort 'other.css';</style>"), "outside itself"),
        (svg("", '<?xml-stylesheet href="other.css"?>'), "outside itself"),
        (svg("&a;", '<!DOCTYPE svg [<!ENTITY a SYSTEM "other.txt">]>'), "outside itself"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_only_a_self_contained_image_is_a_logo(tmp_path, mistakes, monkeypatch, content, says):
    monkeypatch.setattr("PIL.ImageFile.LOAD_TRUNCATED_IMAGES", True)  # as WeasyPrint leaves it
    (tmp_path / "logo.img").write_bytes(content)
    [message] = mistakes(WITH_LOGO)
    assert message.startswith("a.yaml:3: logo:")
    assert says in message
