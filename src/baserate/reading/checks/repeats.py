"""Rows that share an id, found in bounded memory however many there are."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from baserate.core.evidence.batch import BLANK, LABELLED, YES, Batch
from baserate.core.evidence.passes import Passes, split_by_key
from baserate.core.inputs import Columns
from baserate.errors import BaserateError, refusal
from baserate.reading.checks.data import Data
from baserate.reading.columns.ids import NO_ID, mixed
from baserate.values.spelling import quoted

PART_BYTES = 32 << 20  # of records sorted at a time

_ROW = np.dtype(
    [
        ("id", np.uint64),
        ("row", np.int64),
        ("rest", np.uint64),
        ("label", np.int8),
        ("labelled", np.bool_),
    ]
)
_NOT_COMPARED = ("id", "label", "delay", "time_of_day")
_DROP, _WAS_LABELLED = -2, 2  # in place of a row's new label
_CLASHES = -1  # the key under which they travel among the changes

Records = NDArray[Any]
_Change = tuple[NDArray[np.int64], NDArray[np.int8]]  # rows, and their new labels


def repeated_ids(data: Data) -> None:
    """Rows that agree count once, and a filled label beats a blank one."""
    keys = _by_id(data.as_read.map(_known_ids), np.dtype(np.uint64))
    if not keys.total(_any_repeat):
        return
    detectors, size = data.detectors, data.batch_rows
    records = data.as_read.map_numbered(lambda b, start: _records(_case_in(detectors, b), start))
    changes = _by_id(records, _ROW).regrouped(partial(_changes_by_batch, size))
    clashes = changes.numbered().total(lambda group: group[1] if group[0] == _CLASHES else [])
    clash = min(filter(None, clashes), default=None)
    if clash and data.source.duplicates != "last":
        raise _rows_differ(data, *clash)
    if clash and not data.as_read.engine.is_ordered:
        raise refusal(
            "duplicates: rows with the same id differ, and on Spark none of them is the last, as "
            "its rows have no order. Keep the latest in the query, with row_number().",
            "data",
            "duplicates",
        )
    before = data.summary.cases
    data.keep_only(data.batches.beside(changes).map_numbered(_once_each))
    data.note(duplicates=before - data.summary.cases - data.further_firings)


def _once_each(pair: tuple[Batch, list[_Change]], start: int) -> Batch:
    batch, changes = pair
    label = batch.label.copy()
    for rows, labels in changes:
        label[rows - start] = labels
    if batch.delay is not None:
        batch = replace(
            batch, delay=np.where(label == _WAS_LABELLED, np.int16(LABELLED), batch.delay)
        )
    return replace(batch, label=np.minimum(label, YES)).where(label != _DROP)


def _case_in(detectors: Sequence[Columns], batch: Batch) -> Batch:
    """Without the names of rules, in which the rows of one case are meant to differ."""
    fired = zip(detectors, batch.fired, strict=False)
    return replace(batch, fired=tuple(None if each.rule else keys for each, keys in fired))


def _any_repeat(keys: Records) -> bool:
    keys.sort()
    return bool((keys[1:] == keys[:-1]).any())


def _ids(batch: Batch) -> NDArray[np.uint64]:
    assert batch.id is not None
    return batch.id


def _known_ids(batch: Batch) -> Records:
    return _ids(batch) if _ids(batch).all() else _ids(batch)[_ids(batch) != NO_ID]


def _by_id(records: Passes[Records], kind: np.dtype) -> Passes[Records]:
    """The records in parts that fit in memory, with all those of one id in the same part."""
    most = max(PART_BYTES // kind.itemsize, 1)
    return records.regrouped(partial(_scattered, -(-records.rows // most), most)).map(
        np.concatenate
    )


def _scattered(parts: int, most: int, batches: Iterator[Records]) -> Iterator[tuple[int, Records]]:
    """Several batches at a time, or the pieces would be too many and too small."""
    for first in batches:
        held = np.concatenate([first, *islice(batches, most // (len(first) + 1))])
        yield 0, held[:0]  # so that there is a part, even if every id is blank
        for part, rows in split_by_key(held["id"] if held.dtype.names else held, parts):
            yield part, held.take(rows)


def _changes_by_batch(size: int, parts: Iterator[Records]) -> Iterator[tuple[int, Any]]:
    for part in parts:
        (rows, labels), clash = _settle(part)
        yield _CLASHES, clash
        order = rows.argsort()
        for own in np.split(order, np.flatnonzero(np.diff(rows[order] // size)) + 1):
            if len(own):
                yield int(rows[own[0]] // size * size), (rows[own], labels[own])


def _records(batch: Batch, start: int) -> NDArray[Any]:
    records = np.empty(len(batch), _ROW)
    records["id"], records["label"] = _ids(batch), batch.label
    records["row"] = np.arange(start, start + len(batch))
    rest = np.zeros(len(batch), np.uint64)
    for column in batch.arrays(without=_NOT_COMPARED):
        rest = mixed(rest ^ _bits(column))
    records["rest"], records["labelled"] = rest, batch.delay is not None and batch.delay == LABELLED
    return records.compress(_ids(batch) != NO_ID)


def _bits(column: NDArray[Any]) -> NDArray[np.uint64]:
    if column.dtype.kind != "f":
        return column.astype(np.uint64)
    # Zero has two signs, and NaN many forms.
    return np.where(np.isnan(column), np.nan, column + 0.0).astype(np.float64).view(np.uint64)


def _settle(part: Records) -> tuple[_Change, tuple[int, int] | None]:
    """Keep the last row of each id, with its last filled label. Also gives two rows that differ."""
    order = part["id"].argsort()
    twins = np.diff(part["id"][order]) == 0
    part = part.take(order[np.r_[twins, False] | np.r_[False, twins]]) if len(part) else part
    part = part.take(np.lexsort((part["row"], part["id"])))
    is_repeated = part["id"][:-1] == part["id"][1:]
    dropped = part["row"][:-1][is_repeated]

    filled = part[part["label"] != BLANK]
    same_id = filled["id"][:-1] == filled["id"][1:]
    verdicts = filled[np.r_[~same_id, True]] if len(filled) else filled
    kept = part[part["id"].searchsorted(verdicts["id"], "right") - 1]
    # A listed case did not wait for its label if any of its rows had one.
    is_early = np.isin(kept["id"], part["id"][part["labelled"]])
    needs_it = is_early | (kept["label"] == BLANK)
    mended = np.where(is_early, np.int8(_WAS_LABELLED), verdicts["label"])
    labels = np.r_[np.full(len(dropped), _DROP, np.int8), mended[needs_it]]

    clashes = []
    for rows, same, field in ((part, is_repeated, "rest"), (filled, same_id, "label")):
        differ = np.flatnonzero(same & (rows[field][:-1] != rows[field][1:]))
        if len(differ):
            at = differ[rows["row"][differ + 1].argmin()]
            clashes.append((int(rows["row"][at + 1]), int(rows["row"][at])))
    return (np.r_[dropped, kept["row"][needs_it]], labels), min(clashes, default=None)


def _rows_differ(data: Data, later: int, earlier: int) -> BaserateError:
    def own(numbered: tuple[int, Batch]) -> dict[int, Batch]:
        start, batch = numbered
        inside = (row for row in (earlier, later) if 0 <= row - start < len(batch))
        return {row: batch.take(np.array([row - start])) for row in inside}

    found = data.as_read.numbered().total(own)
    one, other = (vars(_case_in(data.detectors, found[row])) for row in (earlier, later))
    words = {
        "fired": "set of rules",
        "scores": "score",
        "flags": "flag",
        "day": "date",
        "segments": "segment",
        "threshold_segment": "segment",
        "blocked": "flag",
    }
    with np.printoptions(floatmode="unique"):
        name = next(
            name
            for name in sorted(one, key=_NOT_COMPARED.__contains__)
            if repr(one[name]) != repr(other[name])
        )
    return refusal(
        f"this row has the same {quoted(data.source.id)} as {data.place(earlier)}, but another "
        f"{words.get(name, name)}. If the column names a card, customer or patient with several "
        "cases, make it data.entity and not data.id. If later rows correct earlier ones, add "
        "duplicates: last.",
        place=data.place(later),
    )
