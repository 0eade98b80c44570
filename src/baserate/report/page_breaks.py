"""Where to start new pages so that none is left half empty.

CSS fills each page in turn and leaves the last whatever remains. This shares the slack out.
"""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import pairwise

# How far down its page each id stands, in CSS pixels. A section closes with a mark, ID-end.
Page = Mapping[str, float]

_FULL_ENOUGH = 0.6
_PARTING = 0.3  # as bad as this much of a page left empty
_FEWEST_ROWS = 3
_GAP = 24.0  # between sections; a page break swallows it


def fill_of(pages: Sequence[Page]) -> list[float]:
    """How much of each page is used, as far as its ids show."""
    top = min(pages[0].values(), default=0.0)
    return [max(page.values(), default=top) - top for page in pages]


def better_breaks(pages: Sequence[Page], spare: float = 0.0) -> list[str]:
    """The ids that should start a page; none if the pages will do, or cannot be bettered.

    `spare` is left free on each page, since a part may grow a little when it moves.
    """
    if not all(pages):
        return []
    top, filled = min(pages[0].values()), fill_of(pages)
    room = max(filled)
    if min(filled) >= _FULL_ENOUGH * room:
        return []
    ids, heights = zip(*_heights(pages, filled, top).items(), strict=True)
    if max(heights) > room + _GAP + 1:
        return []  # where a piece longer than a page ends cannot be foreseen
    # A break at the mark before a table parts the table from its words.
    penalties = [_PARTING * room * ("table-" in name) for name in ids]
    on_page = [next(at for at, page in enumerate(pages) if name in page) for name in ids]
    unmoved = {(on_page.index(at), bisect_right(on_page, at)) for at in on_page}
    bounds = _evenest(heights, room + _GAP - spare, penalties, unmoved)
    emptiest = min(sum(heights[start:end]) for start, end in pairwise(bounds)) - _GAP
    return [ids[start] for start in bounds[1:-1]] if emptiest > min(filled) + _GAP else []


def _heights(pages: Sequence[Page], filled: Sequence[float], top: float) -> dict[str, float]:
    """From each id down to the next, as if on one long page."""
    starts: dict[str, float] = {}
    before = 0.0
    for page, height in zip(pages, filled, strict=True):
        for name, y in page.items():
            if not name.endswith("-end"):
                starts.setdefault(name, before + y - top)
        before += height + _GAP
    starts = {name: starts[name] for name in _may_start_a_page(list(starts))}
    ends = [*starts.values(), before][1:]
    return {name: end - start for (name, start), end in zip(starts.items(), ends, strict=True)}


def _may_start_a_page(ids: list[str]) -> list[str]:
    """A table is parted only where each part keeps a few rows."""
    is_row = [name.startswith("table-row") for name in ids] + [False]
    return [
        name
        for at, name in enumerate(ids)
        if not is_row[at] or all(is_row[max(at - _FEWEST_ROWS, 0) : at + _FEWEST_ROWS])
    ]


def _evenest(
    heights: Sequence[float], room: float, penalties: Sequence[float], fitting: set[tuple[int, int]]
) -> list[int]:
    """The bounds of the pages with the least sum of cubed slack, as in breaking lines of text.

    The `fitting` bounds are those of pages as they stand, which need no room to spare.
    """
    best: list[tuple[float, list[int]]] = [(0.0, [0])]
    for end in range(1, len(heights) + 1):
        slacks = ((start, room - sum(heights[start:end])) for start in range(end))
        best.append(
            min(
                (best[start][0] + abs(slack) ** 3 + penalties[start] ** 3, [*best[start][1], end])
                for start, slack in slacks
                if slack >= 0 or start == end - 1 or (start, end) in fitting
            )
        )
    return best[-1][1]
