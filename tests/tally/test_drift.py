"""A detector that changed within the data, a new version, and a shift in the mix."""

from datetime import date, timedelta

import polars as pl
import pytest

import baserate
from tests.project import page_of, text_of
from tests.tally.tables import MODEL, RULES, audit_grouped, audit_of, close, grouped, random_table

MONTHLY = {"time": "day", "trend": "month"}
LIMIT = {"min_sensitivity": "80%"}


def year(caught, extra=lambda day: "all", first=0, last=365):
    """Twenty events and a thousand other cases a day."""
    rows = [
        (date(2026, 1, 1) + timedelta(day), extra(day), label, flag, n)
        for day in range(first, last)
        for label, flag, n in (
            (1, 1, caught(day)),
            (1, 0, 20 - caught(day)),
            (0, 1, 10),
            (0, 0, 990),
        )
    ]
    return grouped("day model label flag", *rows)


COLLAPSE = year(lambda day: 19 if day < 304 else 8)


def test_the_headline_rests_on_the_cases_since_a_collapse():
    audit = audit_grouped(COLLAPSE, RULES, data=MONTHLY, limits=LIMIT, period="day")
    assert (audit.drift.figure, audit.drift.since) == ("sensitivity", date(2026, 11, 1))
    assert (audit.detectors[0].sensitivity, audit.population) == close((0.4, 1020))
    assert (audit.breached, len(audit.trend)) == (("min_sensitivity",), 12)
    assert "fell from 95% to 40%" in text_of(baserate.to_html(audit))


def test_asked_for_all_cases_limits_are_judged_on_the_recent_ones_too():
    audit = audit_grouped(COLLAPSE, RULES, data={**MONTHLY, "window": "all"}, limits=LIMIT)
    check = audit.limits["min_sensitivity"]
    assert audit.detectors[0].sensitivity > 0.8
    assert (check.met, check.value, check.since) == (False, close(0.4), date(2026, 11, 1))


def test_the_latest_of_two_changes_counts():
    table = year(lambda day: 19 if day < 200 else 8 if day < 300 else 14)
    audit = audit_grouped(table, RULES, data=MONTHLY)
    assert (audit.detectors[0].sensitivity, audit.drift.worse) == (close(0.7), False)


def test_a_slow_fall_is_a_slope_and_the_headline_is_its_end():
    audit = audit_grouped(year(lambda day: 19 - day // 37), RULES, data={"time": "day"})
    assert audit.drift.shape == "slope"
    assert audit.detectors[0].sensitivity < 0.57


def test_one_bad_day_is_no_drift():
    assert audit_grouped(year(lambda day: 16 * (day < 364)), RULES, data=MONTHLY).drift is None


def test_a_stated_range_of_dates_is_judged_by_itself():
    data = {**MONTHLY, "window": {"to": "2026-06-30"}}
    assert audit_grouped(COLLAPSE, RULES, data=data, limits=LIMIT).drift is None


def test_only_the_version_in_force_is_audited_at_the_whole_volume():
    old = year(lambda day: 19, lambda day: "v1", last=320)
    table = pl.concat([old, year(lambda day: 8, lambda day: "v2", first=300)])
    audit = audit_grouped(table, RULES, data={**MONTHLY, "version": "model"}, period="day")
    assert (audit.versions.audited, audit.detectors[0].sensitivity) == ("v2", close(0.4))
    assert audit.population == close(1020 * 85 / 65)
    assert (audit.drift, len(audit.trend)) == (None, 12)


def test_a_version_whose_labels_are_not_in_is_named_and_not_audited():
    table = year(lambda day: 19, lambda day: "v1" if day < 350 else "v2")
    data = {**MONTHLY, "version": "model", "labels_mature_after": "30 days"}
    versions = audit_grouped(table, RULES, data=data).versions
    assert (versions.audited, versions.successor.version) == ("v1", "v2")


@pytest.mark.parametrize(
    ("online", "noise", "cause"), [(50, 1, "mix"), (20, 2, "false_positive_rate")]
)
def test_a_noisy_channel_that_grows_is_not_blamed_on_the_detector(online, noise, cause):
    rows = [
        (day, channel, label, flag, share * n)
        for day, percent, times in (("2026-01-01", 20, 1), ("2026-02-01", online, noise))
        for channel, share, wrong in (("online", percent, 200), ("store", 100 - percent, 20))
        for label, flag, n in (
            (1, 1, 8),
            (1, 0, 2),
            (0, 1, wrong * times),
            (0, 0, 10_000 - wrong * times),
        )
    ]
    data = {**MONTHLY, "segments": "channel"}
    audit = audit_grouped(grouped("day channel label flag", *rows), RULES, data=data)
    assert audit.change.main_cause == cause
    assert (audit.drift.mix and audit.drift.mix.value) == ("online" if cause == "mix" else None)


@pytest.mark.parametrize(
    ("bad_days", "since", "before", "after"),
    [
        (range(151, 243), date(2026, 9, 1), 0.4, 0.95),
        ([*range(120), *range(304, 365)], date(2026, 11, 1), 0.95, 0.4),
        ([*range(150, 200), *range(334, 365)], date(2026, 12, 1), 0.95, 0.4),
    ],
)
def test_two_changes_do_not_hide_each_other(bad_days, since, before, after):
    table = year(lambda day: 8 if day in bad_days else 19)
    audit = audit_grouped(table, RULES, data=MONTHLY, limits=LIMIT)
    assert audit.drift.since == since
    assert (audit.drift.before, audit.detectors[0].sensitivity) == close((before, after))
    assert bool(audit.breached) == (after < 0.8)


def test_a_rate_that_is_always_jumping_has_not_changed():
    table = year(lambda day: 8 if day // 20 % 2 else 19)
    assert audit_grouped(table, RULES, data=MONTHLY).drift is None


def test_more_catches_for_more_false_alarms_is_not_called_better():
    looser = (pl.col("day") >= date(2026, 7, 20)) & (pl.col("label") < pl.col("flag"))
    table = year(lambda day: 10 if day < 200 else 19).with_columns(pl.col("n") * (1 + 3 * looser))
    audit = audit_grouped(table, RULES, data=MONTHLY)
    assert (audit.drift.also.before, audit.drift.also.after) == close((0.01, 40 / 1030))
    assert "rose too, from 1% to 3.9%" in page_of(audit)
    assert "got better" not in page_of(audit)


def test_one_change_is_told_once():
    table = year(lambda day: 19 if day < 330 else 8)
    assert "What changed" not in page_of(audit_grouped(table, RULES, data=MONTHLY))


def test_advice_is_not_tried_on_the_detector_as_it_was():
    table = COLLAPSE.with_columns(score=pl.max_horizontal("flag", pl.col("label") * 0.3))
    audit = audit_grouped(table, data=MONTHLY, costs={"miss": 200, "false_alarm": 5})
    assert [period.start.month for period in audit.recommendation.backtest] == [11, 12]


def test_a_new_version_is_set_against_the_one_it_replaced():
    table = year(lambda day: 19 if day < 200 else 15, lambda day: "v1" if day < 200 else "v2")
    audit = audit_grouped(table, RULES, data={**MONTHLY, "version": "model"})
    assert [(gap.before, gap.after) for gap in audit.version_gaps] == [close((0.95, 0.75))]
    assert audit.verdict.diagnosis == "worsened"
    assert "is 75% with “v2”, against 95% with “v1”" in page_of(audit)


def test_a_version_on_trial_is_named_and_its_misses_are_not_the_audited_ones():
    trial = year(lambda day: 4, lambda day: "v2", first=334)
    # It has slightly more cases on one day in three, and slightly fewer on the others.
    swing = pl.when(pl.col("day").dt.day() % 3 == 1).then(20).otherwise(-40)
    trial = trial.with_columns(pl.col("n") + swing * (pl.col("n") == 990))
    table = pl.concat([year(lambda day: 19, lambda day: "v1"), trial])
    audit = audit_grouped(table, RULES, data={**MONTHLY, "version": "model"}, limits=LIMIT)
    assert (audit.versions.audited, audit.versions.changes, audit.versions.other) == (
        "v1",
        (),
        "v2",
    )
    assert not (audit.change.detector_fell or audit.verdict.meets_standard)
    assert "is 95% with “v1”, against 20% with “v2”" in page_of(audit)


def test_pooled_figures_say_that_they_are_pooled():
    table = COLLAPSE.with_columns(score=pl.max_horizontal("flag", pl.col("label") * 0.3))
    costs, data = {"miss": 200, "false_alarm": 5}, {**MONTHLY, "window": "all"}
    assert "may not suit the detector as it is now" in page_of(
        audit_grouped(table, data=data, costs=costs)
    )
    bad_week = year(lambda day: 19, last=31), year(lambda day: 14, first=31, last=32)
    monthly = pl.concat(bad_week).with_columns(pl.col("n") * 5)
    assert "but may not be now" in page_of(
        audit_grouped(monthly, RULES, data=MONTHLY, limits=LIMIT)
    )


def test_a_limit_met_before_a_collapse_is_met_on_those_dates():
    data = {**MONTHLY, "window": {"to": "2026-06-30"}}
    table = year(lambda day: 19 if day < 334 else 8)
    page = page_of(audit_grouped(table, RULES, data=data, limits=LIMIT))
    assert "is met on the dates audited" in page
    assert "That is later than the cases audited here" in page


def test_blocked_cases_of_another_version_do_not_widen_the_bounds():
    table = random_table(0, size=3000).with_columns(
        label=pl.when(pl.col("score") < 0.8).then("label"),
        model=pl.when(pl.int_range(3000) % 4 == 0).then(pl.lit("old")).otherwise(pl.lit("new")),
    )
    detector, data = {**MODEL, "block_threshold": 0.8}, {"time": "day", "version": "model"}
    both, alone = (
        audit_of(each, detector, data=data).to_dict()["detectors"][0]["bounds"]
        for each in (table, table.filter(model="new"))
    )
    assert both == alone and both["precision"]
