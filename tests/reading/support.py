"""Write a small file, read it, and look at the result as plain lists."""

from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest

from baserate.core.evidence.batch import NO_DAY
from baserate.core.inputs import Columns, DataSource
from baserate.errors import BaserateError
from baserate.reading.cases import read_cases

SCORE = (Columns(score="score"),)


@dataclass(frozen=True)
class Read:
    """Whole columns, with None for what is missing."""

    label: list
    score: list | None
    flag: list | None
    count: list | None
    weight: list | None
    amount: list | None
    dates: list | None
    segments: list
    ids: tuple


def read(folder: Path, content=None, *, detectors=SCORE, table=None, **settings) -> Read:
    if content is not None:
        (folder / "d.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    source = DataSource(folder, **{"path": "d.csv", "label": "label"} | settings)
    with read_cases(source, detectors, table) as cases:
        batches = list(cases.batches)

    def whole(pick):
        if pick(batches[0]) is None:
            return None
        values = np.concatenate([pick(batch) for batch in batches]).tolist()
        return [None if value != value else value for value in values]

    days = whole(lambda batch: batch.day)
    return Read(
        label=whole(lambda batch: batch.label),
        score=whole(lambda batch: batch.scores[0]),
        flag=whole(lambda batch: batch.flags[0]),
        count=whole(lambda batch: batch.count),
        weight=whole(lambda batch: batch.weight),
        amount=whole(lambda batch: batch.amount),
        dates=days
        and [None if d == NO_DAY else str(date(1970, 1, 1) + timedelta(d)) for d in days],
        segments=[
            [names[code] for code in whole(lambda batch, index=index: batch.segments[index])]
            for index, names in enumerate(cases.segment_names)
        ],
        ids=(cases.listed_ids, cases.unmatched_ids),
    )


def refused(folder: Path, content=None, **settings) -> BaserateError:
    with pytest.raises(BaserateError) as caught:
        read(folder, content, **settings)
    return caught.value


def says(error: BaserateError, *words: str) -> bool:
    return all(word in str(error) for word in words)


def column_file(name: str, cells, separator: str = ";") -> str:
    """A file whose column `name` holds these cells, beside a plain label and score."""
    others = {"label": "0", "score": "1"}
    others.pop(name, None)
    rows = [[name, *others], *([f'"{cell}"', *others.values()] for cell in cells)]
    return "".join(separator.join(row) + "\n" for row in rows)
