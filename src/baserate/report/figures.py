"""What templates call `chart`: the door from worded labels to the charts, and back to markup."""

from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any
from unicodedata import bidirectional, category
from xml.etree import ElementTree

from markupsafe import Markup

from baserate.report import formatting, typeface
from baserate.report.charts.axes import Axis
from baserate.report.charts.bars import Bar, bars
from baserate.report.charts.icons import icons
from baserate.report.charts.plot import Line, Mark, Rule, plot
from baserate.report.charts.series import Moment, periods_per_point, series
from baserate.report.charts.svg import svg_of
from baserate.report.charts.tree import tree
from baserate.report.words import capitalised

_NOT_IN_XML = dict.fromkeys([*range(32), 0xFFFE, 0xFFFF], " ")
_OVER_CHART = Markup(
    '<span dir="{dir}" style="position:absolute;white-space:nowrap;line-height:1;'
    "left:{left:.2%};top:{top:.2%};transform:translate({shift}%,-83%);color:{fill};"
    'font-weight:{weight};font-size:{size}px;--size:{share:.2f}">{text}</span>'
)


def _as_text(value: Any) -> Any:
    """Charts take plain text."""
    if isinstance(value, str):
        return (value.striptags() if isinstance(value, Markup) else value).translate(_NOT_IN_XML)
    return tuple(map(_as_text, value)) if isinstance(value, list | tuple) else value


def _taking_text(make: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args, **options: make(
        *_as_text(args), **{k: _as_text(v) for k, v in options.items()}
    )


def _inline(draw: Callable[..., Any]) -> Callable[..., Markup]:
    def drawn(*args: Any, alt: str, **options: Any) -> Markup:
        svg = svg_of(lambda: _taking_text(draw)(*args, **options))
        title = ElementTree.Element("title")
        title.text = capitalised(" ".join(_as_text(alt).split())).removesuffix(".") + "."
        svg.insert(0, title)
        svg.attrib |= {"xmlns": "http://www.w3.org/2000/svg", "role": "img"}
        svg.attrib |= {"aria-label": title.text, "font-family": f"{typeface.FAMILY}, sans-serif"}
        lifted = [_lifted(text, svg) for text in svg.findall("text") if _shaped(text.text or "")]
        picture = Markup(ElementTree.tostring(svg, "unicode"))
        frame = Markup('<div class="lettered" style="position:relative">{}{}</div>')
        return frame.format(picture, Markup().join(lifted)) if lifted else picture

    return drawn


def _shaped(text: str) -> bool:
    """WeasyPrint sets SVG text a letter at a time from the left, which some scripts cannot bear."""
    return any(bidirectional(c) in ("R", "AL") or category(c).startswith("M") for c in text)


def _lifted(text: ElementTree.Element, svg: ElementTree.Element) -> Markup:
    """Take a label out of the SVG, to lie in the same place as HTML."""
    svg.remove(text)
    width, height = map(float, svg.attrib["viewBox"].split()[2:])
    size, ways = float(text.attrib["font-size"][:-2]), set(map(bidirectional, text.text or ""))
    return _OVER_CHART.format(
        text=text.text, dir="ltr" if "L" in ways else "rtl", fill=text.get("fill"),
        left=float(text.attrib["x"]) / width, top=float(text.attrib["y"]) / height,
        shift={"start": 0, "middle": -50, "end": -100}[text.attrib["text-anchor"]],
        weight=text.get("font-weight", typeface.REGULAR), size=size, share=100 * size / width,
    )  # fmt: skip


chart = SimpleNamespace(
    **{draw.__name__: _inline(draw) for draw in (icons, tree, bars, plot, series)},
    **{part.__name__: _taking_text(part) for part in (Axis, Bar, Line, Mark, Rule, Moment)},
    periods_per_point=periods_per_point,
    percent=formatting.stated_percent,
    plain=formatting.short,
    periods=lambda length: partial(formatting.period, length=length, brief=True),
)
