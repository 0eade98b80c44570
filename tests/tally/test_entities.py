"""Figures by card or patient, against a slow version in pandas."""

from datetime import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

import baserate
from baserate.reading import cases
from baserate.reading.columns.times import times_of_day
from tests.tally.tables import MODEL, audit_of, close, leaves, random_table

DATA = {"entity": "card", "time": "at", "amount": "amount", "window": "all"}
CELLS = ((1, True), (0, True), (1, False), (0, False))


def card_table(seed, size=600):
    random = np.random.default_rng(seed)
    table = random_table(seed, "ties", size).drop("day")
    # Few distinct times, so that an entity's rows often tie.
    hours = np.timedelta64(7, "h") * random.integers(0, 40, size)
    at = (np.datetime64("2026-01-01") + hours).astype("datetime64[ms]")
    return table.with_columns(card=random.integers(0, size // 5, size), at=at)


def slowly(table):
    entities = []
    for _, rows in table.to_pandas().groupby("card"):
        events = rows[rows.label == 1]
        own = (events if len(events) else rows).sort_values(["at", "region"])
        alerts = own[own.score >= 0.5]["at"]
        before = events[events["at"] < alerts.min()] if len(alerts) else events
        entities.append(
            {
                **own.iloc[0][["at", "region"]],
                "label": min(len(events), 1),
                "score": own.score.max(),
                "amount": (events.amount * events.n).sum(),
                "before": (before.amount * before.n).sum(),
                "hours": (alerts.min() - own["at"].min()) / pd.Timedelta(hours=1),
            }
        )
    return pd.DataFrame(entities)


def counts_of(entities):
    flagged = entities.score >= 0.5
    return [((entities.label == label) & (flagged == flag)).sum() for label, flag in CELLS]


@pytest.mark.parametrize("unit", ["row", "entity"])
@pytest.mark.parametrize("seed", range(3))
def test_figures_agree_with_pandas(seed, unit):
    table = card_table(seed)
    expected = slowly(table.filter(pl.col("n") > 0))
    found = audit_of(table, data={**DATA, "count": "n", "unit": unit}).entities
    assert list(vars(found.counts).values()) == counts_of(expected)
    assert (found.entities, found.rows) == (len(expected), table["n"].sum())
    assert found.amount_before_first_alert == close(expected.before.sum())
    waits = expected[expected.label == 1].hours.dropna()
    assert found.time_to_first_alert.median_hours == close(waits.median())
    assert sum(band.entities for band in found.time_to_first_alert.bands) == len(waits)


@pytest.mark.parametrize("seed", range(3))
def test_an_audit_of_entities_is_that_of_one_row_for_each(seed):
    table, data = card_table(seed).with_columns(n=1), {"segments": "region", "trend": "day"}
    keys = {"costs": {"false_alarm": 20, "miss": "amount"}}
    ours = audit_of(table, data={**DATA, **data, "unit": "entity"}, **keys)
    plain = {key: value for key, value in DATA.items() if key != "entity"}
    theirs = audit_of(slowly(table), data={**plain, **data}, **keys)
    for name in ("counts", "roc_auc", "amounts", "cost"):
        assert leaves(ours.to_dict()["detectors"][0][name]) == close(
            leaves(theirs.to_dict()["detectors"][0][name])
        )
    assert [point.counts for point in ours.trend] == [point.counts for point in theirs.trend]
    for value, segment in theirs.segments["region"].items():
        assert ours.segments["region"][value].counts == segment.counts


@pytest.mark.parametrize("unit", ["row", "entity"])
def test_row_order_batch_size_and_files_change_nothing(unit, tmp_path, monkeypatch):
    table, data = card_table(7), {**DATA, "segments": "region", "unit": unit}
    expected = leaves(audit_of(table, data=data).to_dict())
    for number, part in enumerate(table.sample(fraction=1, shuffle=True, seed=1).iter_slices(170)):
        part.write_csv(tmp_path / f"{number}.csv")
    monkeypatch.setattr(cases, "BATCH_ROWS", 23)
    source = {"path": str(tmp_path / "*.csv"), "label": "label", **data}
    assert leaves(baserate.audit({"data": source, "detectors": [MODEL]}).to_dict()) == close(
        expected
    )


def test_a_false_alarm_on_an_entity_with_events_does_not_catch_it():
    table = pl.DataFrame({"card": [1, 1, 2], "label": [1, 0, 0], "score": [0.1, 0.9, 0.2]})
    for lower in (False, True):
        turned = table.with_columns(score=1 - pl.col("score")) if lower else table
        model = {**MODEL, "lower_is_riskier": lower}
        audit = audit_of(turned, model, data={"entity": "card", "unit": "entity"})
        assert list(vars(audit.detectors[0].counts).values()) == [0, 0, 1, 1]


def test_rows_that_wait_for_their_labels_raise_no_false_alarm():
    days = [datetime(2026, 1, 1), datetime(2026, 1, 20)] * 2
    table = pl.DataFrame(
        {"card": [1, 1, 2, 3], "label": [0, 0, 1, 0], "score": [0.1, 0.9, 0.9, 0.1], "at": days}
    )
    data = {"entity": "card", "unit": "entity", "time": "at", "labels_mature_after": 10}
    audit = audit_of(table, data=data)
    assert list(vars(audit.detectors[0].counts).values()) == [1, 0, 0, 1]
    assert audit.rows.pending == 1


def test_long_lived_entities_show_no_drift_where_the_detector_is_steady():
    random = np.random.default_rng(3)
    size = 20_000
    label = random.random(size) < 0.02
    table = pl.DataFrame(
        {
            "card": random.integers(0, 4000, size),
            "label": label,
            "score": random.random(size) * 0.55 + 0.3 * label,
            "at": np.datetime64("2025-01-01") + random.integers(0, 360, size),
        }
    )
    audit = audit_of(
        table, data={"entity": "card", "unit": "entity", "time": "at", "trend": "month"}
    )
    assert (audit.drift, audit.change, audit.rows.outside_window) == (None, None, 0)


def test_a_sample_of_rows_gives_no_figures_by_entity():
    table = card_table(0)
    found = audit_of(table, data={"entity": "card", "weight": "w"}).entities
    assert (found.unknown, found.counts, found.sensitivity) == ("weighted", None, None)
    with pytest.raises(baserate.BaserateError, match="a sample of rows"):
        audit_of(table, data={"entity": "card", "weight": "w", "unit": "entity"})


def test_alerts_alone_give_precision_by_entity():
    table = pl.DataFrame({"card": [1, 1, 1, 2, 3], "label": [1, 0, 1, 0, 0], "score": 0.9})
    found = audit_of(table, data={"entity": "card"}).entities
    assert (found.precision, found.sensitivity, found.counts.true_negatives) == (1 / 3, None, None)


@pytest.mark.parametrize(
    ("written", "hours"),
    [
        ("2026-03-09", 0),
        ("09.03.2026", 0),
        ("2026-03-09 14:30", 14.5),
        ("2026-03-09T14:30:00.000Z", 14.5),
        ("2026-03-09T14:30:00+05:30", 9),
        ("2026-03-09 14:30:00 -0330", 18),
        ("2026-03-09 14:30:00+01", 13.5),
        ("3/9/2026 2:30 PM", 14.5),
        ("March 9, 2026 at 12:30 a.m.", 0.5),
        ("20260309T143000", 14.5),
        ("09-MAR-26 02.30.00.000000 PM", 14.5),
        ("46090.75", 18),
        (46090.75, 18),
        (20260309, 0),
        (1773066600, 14.5),
        (1773066600_000_000, 14.5),
        (datetime(2026, 3, 9, 14, 30), 14.5),
    ],
)
def test_times_of_day_are_read_as_people_write_them(written, hours):
    assert times_of_day(pl.Series([written]), np.array([20521], np.int32)) == [hours * 3_600_000]


def test_blocked_rows_with_no_outcome_give_no_figures_by_entity():
    table = pl.DataFrame({"card": [1, 1, 2], "label": [None, 1, 0], "score": [0.95, 0.6, 0.1]})
    model, data = {**MODEL, "block_threshold": 0.9}, {"entity": "card", "unlabelled": "negative"}
    assert audit_of(table, model, data=data).entities.unknown == "blocked"


@pytest.mark.parametrize(("unit", "counted"), [("row", "observations"), ("entity", "patients")])
def test_rows_are_not_called_people(unit, counted):
    table = card_table(0).rename({"card": "PatientID"})
    audit = audit_of(table, data={"entity": "PatientID", "unit": unit}, domain="medical")
    page = baserate.to_html(audit)
    assert f"Out of {audit.population:.0f} {counted}" in page.replace("\xa0", " ")
    assert "people" not in page[page.index("<main>") :]


def test_undated_entities_can_be_priced_against_a_rival():
    table, data = card_table(0), {"entity": "card", "unit": "entity"}
    keys = {"costs": {"miss": 10, "false_alarm": 1}}
    rival = {"name": "Perfect", "score": "copy", "threshold": 0.5}
    audit = audit_of(table.with_columns(copy="label"), MODEL, rival, data=data, **keys)
    assert audit.to_dict()["detectors"][1]["cost"] < audit.to_dict()["detectors"][0]["cost"]


def test_weights_do_not_change_the_number_of_rows():
    audit = audit_of(card_table(0), data={"entity": "card", "weight": "w"})
    assert audit.to_dict()["entities"]["rows"] == 600


def test_rows_that_count_for_nothing_do_not_date_the_entities():
    first = card_table(0).with_columns(at=pl.col("at").first().over("card"), n=1)
    table = pl.concat([first, first.with_columns(at=pl.col("at").dt.offset_by("200d"), n=0)])
    data = {"entity": "card", "unit": "entity", "time": "at", "count": "n"}
    with_them, without = (audit_of(each, data=data).to_dict() for each in (table, first))
    assert leaves(with_them) == close(leaves(without))


def test_blocked_rows_that_no_list_names_give_no_figures_by_entity(tmp_path):
    table = pl.DataFrame({"id": ["a", "b", "c"], "card": [1, 1, 2], "score": [0.95, 0.6, 0.1]})
    (listed := tmp_path / "chargebacks.csv").write_text("id\nb\n")
    data = {"id": "id", "entity": "card", "positives": str(listed)}
    scenario = {"data": data, "detectors": [{**MODEL, "block_threshold": 0.9}]}
    assert baserate.audit(scenario, data=table).entities.unknown == "blocked"
