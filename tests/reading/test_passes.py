"""Passes give the same answer however the batches are kept, shared out or regrouped."""

import gc
import os
import tempfile
import time
import weakref

import numpy as np
import polars as pl
import pytest

import baserate
from baserate.core.evidence.batch import Batch
from baserate.core.evidence.passes import Passes
from baserate.core.inputs import DataSource
from baserate.errors import BaserateError
from baserate.reading import cases
from baserate.reading.engines import store, threads
from baserate.reading.engines.threads import Threads
from baserate.tally import folding
from tests.reading.support import SCORE
from tests.tally.tables import MODEL, RIVAL, audit_of, close, leaves, random_table


def numbers(count):
    return Passes(Threads(lambda since: ((n, n) for n in range(since, count))), count)


@pytest.mark.parametrize("slow", [0, 1])
def test_shares_do_not_depend_on_which_thread_is_quicker(slow):
    def share(batches):
        return [[time.sleep(0.002 * (n % 2 == slow)) or n for n in batches]]

    assert numbers(7).run(share) == [[0, 2, 4, 6], [1, 3, 5]]


def test_a_share_that_fails_or_stops_early_holds_up_no_other():
    with pytest.raises(ZeroDivisionError):
        numbers(10**12).total(lambda n: 1 / (n - 5))
    found = numbers(10**12).run(lambda batches: next(([n] for n in batches if n == 5), []))
    assert found == [5]


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(cases, "BATCH_ROWS", 64)
    monkeypatch.setattr(cases, "MEMORY_BUDGET", 1000)
    monkeypatch.setattr(store, "LAST_ROWS", 100)


def test_plain_parquet_is_read_again_and_not_spooled(tmp_path, little_memory, monkeypatch):
    table = random_table(0, size=900).with_columns(
        group=pl.int_range(900) // 300, odd=pl.col("n") % 2
    )
    for at, part in enumerate(table.iter_slices(250)):
        part.write_parquet(tmp_path / f"{at}.parquet")
    data = {"label": "label", "time": "day", "segments": ["group"], "where": {"odd": 1}}
    expected = audit_of(table, data=data).to_dict()
    monkeypatch.delattr(tempfile, "TemporaryFile")
    found = baserate.audit({"data": {"path": str(tmp_path), **data}, "detectors": [MODEL]})
    assert found.to_dict() == expected


def test_a_file_that_changes_between_passes_is_refused(tmp_path, little_memory):
    random_table(0).write_parquet(tmp_path / "d.parquet")
    with cases.read_cases(DataSource(tmp_path, "d.parquet", "label"), SCORE) as found:
        assert found.batches.total(len) == 300
        os.utime(tmp_path / "d.parquet", (0, 0))
        with pytest.raises(BaserateError, match="changed while it was being read"):
            found.batches.total(len)


@pytest.mark.parametrize("unit", ["row", "entity"])
def test_entities_regrouped_in_many_small_parts_on_disk(unit, monkeypatch):
    table = random_table(1, size=900).with_columns(card=pl.int_range(900) * 7 % 200)
    data = {"entity": "card", "unit": unit, "time": "day", "amount": "amount", "segments": "region"}
    expected = leaves(audit_of(table, MODEL, RIVAL, data=data).to_dict())
    monkeypatch.setattr(cases, "BATCH_ROWS", 50)
    monkeypatch.setattr(folding, "ROWS_PER_GROUP", 100)
    monkeypatch.setattr(folding, "_BATCHES_PER_FOLD", 3)
    monkeypatch.setattr(threads, "GROUPS_IN_MEMORY", 100)
    assert leaves(audit_of(table, MODEL, RIVAL, data=data).to_dict()) == close(expected)


def test_taking_rows_leaves_nothing_for_the_collector_which_the_command_seldom_runs():
    rows = np.array([True, False])
    held = weakref.ref(rows)
    gc.disable()
    try:
        Batch(np.zeros(2, np.int8), (), ()).take(rows)
        del rows
        assert held() is None
    finally:
        gc.enable()
