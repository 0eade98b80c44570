"""Put direct labels beside their marks, clear of the lines and of each other."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from baserate.charts import palette
from baserate.charts.canvas import Align, Canvas, Point, text_width, wrapped

Box = tuple[float, float, float, float]  # left, top, right, bottom

_LINE_HEIGHT = 14.0
_WIDEST = 150.0
_DIRECTIONS = ((1, 1), (1, -1), (-1, -1), (-1, 1), (1, 0), (-1, 0), (0, -1), (0, 1))
_DISTANCES = (6.0, 12.0, 22.0, 36.0, 54.0, 80.0)


class Placer:
    def __init__(self, canvas: Canvas, frame: Box) -> None:
        self._canvas, self._frame = canvas, frame
        self._ink = np.empty((0, 2))
        self._taken: list[Box] = []

    def avoid_line(self, points: Sequence[Point]) -> None:
        self._ink = np.vstack([self._ink, *(_along(a, b) for a, b in pairwise(points))])

    def avoid_mark(self, point: Point, radius: float = 5.0) -> None:
        x, y = point
        self._taken.append((x - radius, y - radius, x + radius, y + radius))

    def label(self, anchors: Sequence[Point], text: str, colour: str, bold: bool = False) -> None:
        """Label whichever of the anchors has the best free place beside it."""
        lines = wrapped(text, _WIDEST, bold=bold)
        width = max(text_width(line, bold=bold) for line in lines)
        height = _LINE_HEIGHT * len(lines)
        best: tuple[float, Box, Point, int, float] | None = None
        for distance in _DISTANCES:
            if best and best[0] < distance:
                break
            for anchor in anchors:
                for across, down in _DIRECTIONS:
                    reach = distance * (0.8 if across and down else 1.2)
                    left = anchor[0] + across * reach + (across - 1) * width / 2
                    top = anchor[1] + down * reach + (down - 1) * height / 2
                    box = self._kept_in_frame(left, top, width, height)
                    penalty = self._clashes(box, anchor) + distance + abs(box[0] - left) / 8
                    if best is None or penalty < best[0]:
                        best = (penalty, box, anchor, across, distance)
        assert best is not None
        _, box, anchor, across, distance = best
        self._taken.append(box)
        self._canvas.clear_grid(box[0] - 1, box[1], width + 2, height)
        if distance > _DISTANCES[1]:
            leader = [anchor, _nearest(box, anchor)]
            self._canvas.line(leader, palette.MUTED, 0.6)
            self.avoid_line(leader)
        align: Align = "left" if across > 0 else "right" if across < 0 else "center"
        x = box[0] + width * (1 - across) / 2
        for at, line in enumerate(lines):
            self._canvas.text(
                (x, box[1] + _LINE_HEIGHT * (at + 0.5)), line, align, colour, bold=bold
            )

    def _kept_in_frame(self, left: float, top: float, width: float, height: float) -> Box:
        left = max(min(left, self._frame[2] - width), self._frame[0])
        top = max(min(top, self._frame[3] - height), self._frame[1])
        return left, top, left + width, top + height

    def _clashes(self, box: Box, anchor: Point) -> float:
        left, top, right, bottom = box
        x, y = self._ink.T
        crossed = np.count_nonzero(
            (x > left - 2) & (x < right + 2) & (y > top - 1) & (y < bottom + 1)
        )
        covered = sum(
            left - 2 < other[2] and other[0] < right + 2 and top < other[3] and other[1] < bottom
            for other in self._taken
        )
        mid_x, mid_y = ((a + b) / 2 for a, b in zip(anchor, _nearest(box, anchor), strict=True))
        cut = sum(
            other[0] < mid_x < other[2] and other[1] < mid_y < other[3] and other[3] - other[1] > 11
            for other in self._taken
        )
        return 10_000.0 * covered + 150.0 * cut + (100.0 + int(crossed) if crossed else 0.0)


def _along(start: Point, end: Point) -> np.ndarray:
    length = abs(end[0] - start[0]) + abs(end[1] - start[1])
    shares = np.arange(0, 1.001, 1 / (length // 4 + 1))[:, None]
    points: np.ndarray = np.array(start) * (1 - shares) + np.array(end) * shares
    return points


def _nearest(box: Box, point: Point) -> Point:
    return min(max(point[0], box[0] - 2), box[2] + 2), min(max(point[1], box[1]), box[3])
