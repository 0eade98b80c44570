from datetime import date

import numpy as np
import polars as pl
import pytest

import baserate
from baserate.core.evidence.batch import LABELLED
from baserate.core.evidence.checked import Checked
from baserate.core.inputs import Columns, DataSource, PositivesList
from baserate.errors import BaserateError
from baserate.reading import cases
from baserate.reading.checks import repeats

MODEL = {"score": "score", "threshold": 0.5}
START = np.datetime64("2026-01-01")
DATED = {"time": "day"}


def traffic(per_day=(40,) * 181, seed=0, start=START):
    random = np.random.default_rng(seed)
    day = start + np.repeat(np.arange(len(per_day)), per_day)
    label = random.random(len(day)) < 0.08
    score = 1 / (1 + np.exp(2 - 3 * label - random.normal(size=len(day))))
    amount = random.lognormal(3, 1, len(day)).round(2)
    table = pl.DataFrame({"label": label.astype(int), "score": score, "day": day, "amount": amount})
    return table.with_row_index("id")


TABLE = traffic()
ROW, DAY, EVENT = pl.col("id"), pl.col("day"), pl.col("label") == 1
ALERT = pl.col("score") >= 0.5


def audit(table, data=None, detector=MODEL, today=None, **keys):
    scenario = {"data": {"label": "label", **(data or {})}, "detectors": [detector], **keys}
    return baserate.audit(scenario, data=table, today=today)


def refusal(*arguments, **keys):
    with pytest.raises(BaserateError) as caught:
        audit(*arguments, **keys)
    return str(caught.value)


def changed(column, where, value, table=TABLE):
    return table.with_columns(pl.when(where).then(value).otherwise(column).alias(column))


def counts(result):
    return result.to_dict()["detectors"][0]["counts"]


def words(result):
    return " ".join(baserate.to_html(result).split())


@pytest.mark.parametrize("spooled", [False, True])
@pytest.mark.parametrize("prefix", ["", "t"])
def test_overlapping_exports_count_once_and_a_filled_label_wins(monkeypatch, spooled, prefix):
    if spooled:
        monkeypatch.setattr(repeats, "PART_BYTES", 20_000)
        monkeypatch.setattr(cases, "BATCH_ROWS", 1000)
    unlabelled = TABLE[3000:5000].with_columns(label=pl.lit(None, pl.Int64))
    both = pl.concat([TABLE, unlabelled, TABLE[4000:4500]]).sample(fraction=1, shuffle=True, seed=1)
    result = audit(both.with_columns(id=prefix + ROW.cast(pl.String)), {"id": "id", **DATED})
    assert counts(result) == counts(audit(TABLE, DATED))
    assert (result.rows.duplicates, result.rows.read) == (2500, len(both))


@pytest.mark.parametrize(("column", "value"), [("score", 0.99), ("label", 1)])
def test_rows_that_share_an_id_and_differ_are_refused_or_the_last_is_kept(column, value):
    at = TABLE.filter(~EVENT, ~ALERT)["id"][0]
    corrected = changed(column, at == ROW, value)
    both = pl.concat([TABLE, corrected[at]])
    said = refusal(both, {"id": "id"})
    assert said.startswith(f"table:{len(both)}:")
    assert all(w in said for w in (f"table:{at + 1}", f"another {column}", "entity", "duplicates"))
    assert counts(audit(both, {"id": "id", "duplicates": "last"})) == counts(audit(corrected))


@pytest.mark.parametrize("labels", [[1, None], [None, 1]])
def test_a_listed_case_with_a_label_on_any_of_its_rows_did_not_wait(tmp_path, labels):
    (tmp_path / "listed.csv").write_text("id\n7\n")
    table = pl.DataFrame({"id": 7, "label": labels, "score": 0.5})
    listed = (PositivesList("listed.csv", "id"),)
    source = DataSource(tmp_path, label="label", id="id", positives=listed)
    with cases.read_cases(source, [Columns("score")], table) as found:
        assert [batch.delay.tolist() for batch in found.batches] == [[LABELLED]]


@pytest.mark.parametrize("kind", [pl.Int64, pl.Float64, pl.String])
@pytest.mark.parametrize("where", [None, {"odd": 1}])
def test_an_export_that_lost_its_zeros_still_overlaps(tmp_path, kind, where):
    table = TABLE[:900].with_columns(odd=ROW % 2)
    table[:600].with_columns(ROW.cast(pl.String).str.zfill(6)).write_csv(tmp_path / "d1.csv")
    table[400:].with_columns(ROW.cast(kind)).write_parquet(tmp_path / "d2.parquet")
    table.filter(EVENT).select("id").write_csv(tmp_path / "list.csv")
    data = {"path": str(tmp_path / "d*"), "id": "id", "positives": str(tmp_path / "list.csv")}
    result = audit(None, {**data, "label": None, "where": where})
    assert counts(result) == counts(audit(table, {"where": where}))


def test_files_joined_with_their_headers_are_named_as_such(tmp_path):
    (tmp_path / "d.csv").write_text(TABLE[:5].write_csv() + TABLE[5:9].write_csv())
    said = refusal(None, {"path": str(tmp_path / "d.csv")})
    assert "d.csv:7" in said and "the header is repeated" in said


@pytest.mark.parametrize(
    ("where", "cure"), [({"amount": ">100"}, "data.query"), ({"day": "2025-01-01"}, "data.window")]
)
def test_where_points_elsewhere_for_comparisons_and_dates(where, cure):
    assert cure in refusal(TABLE[:50], {"where": where})


def test_blank_ids_and_leading_zeros_are_no_repeats():
    table = TABLE[:6].with_columns(id=pl.Series(["", None, "NULL", "7", "07", "007"]))
    assert audit(table, {"id": "id"}).rows.duplicates == 0


@pytest.mark.parametrize("day", ["1970-01-01", "9999-12-31", "2062-03-01", "2025-06-20"])
def test_a_stray_date_sets_neither_volume_nor_maturity(day):
    stray = TABLE[:2].with_columns(day=date.fromisoformat(day))
    data = {**DATED, "labels_mature_after": 30}
    result, clean = (audit(t, data, period="month") for t in (pl.concat([TABLE, stray]), TABLE))
    assert (result.population, result.dates) == (clean.population, clean.dates)
    assert result.rows.stray_dates == 2


def test_dates_after_today_are_left_out_if_few_and_otherwise_refused_at_their_row():
    table = changed("day", ROW == 5, date(2026, 7, 9))
    assert audit(table, DATED, today=date(2026, 7, 1)).dates.newest == date(2026, 6, 30)
    assert audit(TABLE, DATED, today=date(2026, 6, 29)).rows.stray_dates == 0
    assert "table:6: " in refusal(table, DATED, today=date(2026, 6, 1))


def test_many_placeholder_dates_are_refused():
    assert "1970-01-01" in refusal(changed("day", ROW % 5 == 0, date(1970, 1, 1)), DATED)


@pytest.mark.parametrize("grouped", [False, True])
def test_a_missing_month_is_not_quiet_traffic(grouped):
    table = TABLE.filter(DAY.dt.month() != 3)
    table = table.with_columns(DAY.dt.month_start()) if grouped else table
    result = audit(table, {**DATED, "trend": "month"}, period="month")
    assert result.population == pytest.approx(len(table) / 5)
    assert "count as missing" in words(result)


def test_a_month_with_a_missing_week_is_incomplete_and_keeps_its_pace():
    table = TABLE.filter(~DAY.is_between(date(2026, 6, 10), date(2026, 6, 16)))
    result = audit(table, {**DATED, "trend": "month", "window": "latest"}, period="day")
    assert [point.complete for point in result.trend] == [True] * 5 + [False]
    assert result.dates.first == date(2026, 5, 1)
    assert audit(table, DATED, period="day").population == pytest.approx(40)


@pytest.mark.parametrize("grouped", [False, True])
def test_an_end_cut_short_is_not_complete(grouped):
    table = traffic((200,) * 180 + (30,))
    if grouped:
        table = TABLE.filter(date(2026, 6, 12) > DAY).with_columns(DAY.dt.month_start())
    result = audit(table, {**DATED, "trend": "month"}, period="day")
    assert not result.trend[-1].complete
    assert result.population == pytest.approx(40 if grouped else 200, rel=0.01)
    assert "cut short" in words(result)


def test_a_row_that_stands_for_a_month_is_fresh_and_mature_as_of_its_last_day():
    monthly = TABLE.with_columns(DAY.dt.month_start())
    data, limits = {**DATED, "labels_mature_after": 45}, {"max_data_age": 10}
    result = audit(monthly, data, today=date(2026, 7, 5), limits=limits)
    assert (result.dates.mature_until, result.breached) == (date(2026, 4, 30), ())


def with_list(folder, table, where=True, **data):
    table.filter(EVENT, ~ALERT, where).select("id").write_csv(folder / "list.csv")
    keys = {"id": "id", "positives": str(folder / "list.csv"), "unlabelled": "negative"}
    reviewed = changed("label", ~ALERT, None, table)
    return reviewed, {**keys, **DATED, "labels_mature_after": 10, **data}


def test_a_list_that_stopped_is_a_breach_and_later_cases_are_pending(tmp_path):
    result = audit(*with_list(tmp_path, TABLE, date(2026, 4, 1) > DAY))
    assert result.breached == ("labels_arriving",)
    assert date(2026, 3, 10) < result.dates.last < date(2026, 3, 22)
    assert counts(result) == counts(audit(TABLE.filter(result.dates.last >= DAY)))
    assert "stopped growing" in words(result)


def test_a_list_that_starts_late_is_refused_unless_the_window_does_too(tmp_path):
    late = date(2026, 4, 1) <= DAY
    assert "Add the earlier lists" in refusal(*with_list(tmp_path, TABLE, late))
    assert not audit(*with_list(tmp_path, TABLE, late, window={"from": "2026-04-01"})).breached


def test_a_list_with_a_month_missing_is_refused_unless_the_window_avoids_it(tmp_path):
    table, kept = traffic((150,) * 181), DAY.dt.month() != 3
    assert "Add the missing list" in refusal(*with_list(tmp_path, table, kept))
    for window in ({"from": "2026-04-05"}, {"to": "2026-02-20"}):
        assert not audit(*with_list(tmp_path, table, kept, window=window)).breached
    assert not audit(*with_list(tmp_path, table.filter(kept), kept)).breached


@pytest.mark.parametrize("reported", [DAY + pl.duration(days=ROW % 40), DAY.dt.month_end()])
def test_a_dated_list_with_a_month_missing_is_refused(tmp_path, reported):
    table = traffic((40,) * 300)
    listed = table.filter(EVENT).select("id", reported=reported)
    positives = {"path": str(tmp_path / "list.csv"), "date": "reported"}
    data = {**DATED, "label": None, "id": "id", "positives": positives}
    listed.write_csv(positives["path"])
    assert not audit(table, data).breached
    listed.filter(pl.col("reported").dt.month() != 5).write_csv(positives["path"])
    assert "nothing is listed from 2026-05-01" in refusal(table, data)


@pytest.mark.parametrize("seed", range(8))
def test_a_thin_or_seasonal_list_has_no_gap(tmp_path, seed):
    table, random = traffic((20,) * 730, seed), np.random.default_rng(seed)
    season = np.cos(np.arange(len(table)) / (20 * 365) * np.pi) ** 4 if seed % 2 else 0.05
    table = table.with_columns(label=EVENT & pl.Series(random.random(len(table)) < season))
    assert "list_has_gap" in audit(*with_list(tmp_path, table, EVENT)).checks.names


def test_a_label_of_mostly_1_and_some_minus_1_needs_saying_which_is_the_event():
    outliers = TABLE.with_columns(label=1 - 2 * pl.col("label"))
    assert "positive: -1" in refusal(outliers)
    assert counts(audit(outliers, {"positive": -1})) == counts(audit(TABLE))
    assert counts(audit(outliers.with_columns(-pl.col("label")))) == counts(audit(TABLE))


def test_a_renamed_label_is_refused_but_open_cases_are_not():
    late = date(2026, 4, 1) <= DAY
    table = TABLE.with_columns(label=pl.when(EVENT).then(pl.lit("fraud")).otherwise(pl.lit("ok")))
    data = {**DATED, "positive": "fraud", "negative": "ok", "unlabelled": "negative"}
    renamed = changed("label", late & (pl.col("label") == "fraud"), pl.lit("confirmed"), table)
    assert '"confirmed" starts' in refusal(renamed, data)
    both = {**data, "positive": ["fraud", "confirmed"]}
    assert counts(audit(renamed, both)) == counts(audit(TABLE, DATED))
    assert audit(renamed, {**data, "labels_mature_after": 95}).rows.pending
    still_open = changed("label", late, pl.lit("open"), table)
    assert audit(still_open, {**data, "labels_mature_after": 91}).rows.pending


@pytest.mark.parametrize(("name", "form"), [("appVersion", "1.2.0.{}"), ("EAN", "400638133393{}")])
def test_versions_and_barcodes_identify_nobody(name, form):
    table = TABLE.with_columns(pl.format(form, ROW % 4).alias(name))
    assert len(audit(table, {"segments": [name]}).to_dict()["segments"][name]) == 4


def test_unscored_events_are_refused_until_their_meaning_is_given():
    blank = (EVENT & (ROW % 3 == 0)) | (ROW % 100 == 0)
    table = changed("score", blank, None)
    assert "unscored: cleared" in refusal(table)
    cleared, left_out = (audit(table, {"unscored": word}) for word in ("cleared", "left out"))
    assert counts(cleared) == counts(audit(changed("score", blank, 0.0)))
    assert counts(left_out) == counts(audit(TABLE.filter(~blank)))
    assert f"Among them are {len(TABLE.filter(blank, EVENT))} " in words(left_out)


def test_a_flag_that_is_blank_for_no_alert_needs_saying_so():
    table = TABLE.with_columns(flag=pl.when(ALERT).then(1))
    assert "unscored: cleared" in refusal(table, detector={"flag": "flag"})
    assert counts(audit(table, {"unscored": "cleared"}, {"flag": "flag"})) == counts(audit(TABLE))


def test_a_confidence_is_named_but_an_export_of_alerts_is_not():
    confident = TABLE.with_columns(score=pl.max_horizontal("score", 1 - pl.col("score")))
    assert "confidence in its predicted class" in words(audit(confident))
    alerts = audit(TABLE.filter(ALERT), detector={**MODEL, "threshold": 0.7})
    assert alerts.checks.confidence_scores == ()


@pytest.mark.parametrize("since", [date(2026, 2, 1), date(2026, 6, 20)])
def test_a_renamed_flag_is_refused_until_the_new_value_is_placed(since):
    action = pl.when(~ALERT).then(pl.lit("allow")).when(since > DAY).then(pl.lit("block"))
    table = TABLE.with_columns(action=action.otherwise(pl.lit("declined")))
    rules = {"flag": "action", "flagged": "block"}
    assert all(f'"{word}"' in refusal(table, DATED, rules) for word in ("block", "declined"))
    both = {**rules, "flagged": ["block", "declined"]}
    assert counts(audit(table, DATED, both)) == counts(audit(TABLE, DATED))
    placed = audit(table, DATED, {**rules, "unflagged": "declined"})
    assert "“allow” and “declined” count as not flagged" in words(placed)


def test_minus_one_may_be_the_alert_only_if_it_is_the_rarer():
    outliers = TABLE.with_columns(flag=1 - 2 * ALERT.cast(int))
    assert "flagged: -1" in refusal(outliers, detector={"flag": "flag"})
    assert counts(audit(outliers, detector={"flag": "flag", "flagged": -1})) == counts(audit(TABLE))
    usual = outliers.with_columns(-pl.col("flag"))
    assert counts(audit(usual, detector={"flag": "flag"})) == counts(audit(TABLE))


COSTS = {"costs": {"false_alarm": 5, "miss": "amount", "currency": "EUR"}}
MONEY = {"amount": "amount"}
FOREIGN = ROW % 4 == 0
IN_FORINTS = changed("amount", FOREIGN, pl.col("amount") * 400)


def missed(table, **data):
    return audit(table, {**MONEY, **data}, **COSTS).detectors[0].amounts.missed


def code(foreign, own):
    return pl.when(FOREIGN).then(pl.lit(foreign)).otherwise(pl.lit(own))


@pytest.mark.parametrize("heading", ["currency", "Currency Code", "txnCcy", "Währung"])
def test_a_currency_column_is_noticed_and_converted(heading):
    table = IN_FORINTS.with_columns(code("huf", "EUR").alias(heading))
    assert '"HUF", "EUR"' in refusal(table, MONEY, **COSTS)
    exchange = {"column": heading, "rates": {"HUF": 0.0025}}
    assert missed(table, currency=exchange) == pytest.approx(missed(TABLE))
    lacking = {**MONEY, "currency": {**exchange, "rates": {"USD": 0.9}}}
    assert 'no rate for the currency "HUF"' in refusal(table, lacking, **COSTS)


def test_signs_are_noticed_and_converted():
    table = IN_FORINTS.with_columns(amount=pl.col("amount").cast(pl.String) + code(" Ft", " €"))
    assert '"FT", "€"' in refusal(table, MONEY, **COSTS)
    assert missed(table, currency={"rates": {"HUF": 0.0025}}) == pytest.approx(missed(TABLE))


def test_amounts_said_to_be_converted_pass_whatever_the_currency_column_holds():
    table = TABLE.with_columns(currency=code("HUF", "EUR"), amount_eur="amount")
    assert missed(table, currency="EUR") == missed(table, amount="amount_eur") == missed(TABLE)


def test_amounts_all_in_another_currency_than_the_costs_are_refused():
    assert "is in HUF" in refusal(TABLE.with_columns(currency=pl.lit("HUF")), MONEY, **COSTS)


def test_a_few_odd_amounts_are_read_sensibly_and_many_refused():
    first, second = TABLE.filter(EVENT, ~ALERT)["id"][:2]
    refunded = changed("amount", second == ROW, 0.0)
    average = refunded.filter(EVENT, first != ROW)["amount"].mean()
    odd = changed("amount", first == ROW, None, changed("amount", second == ROW, -20.0))
    assert missed(odd) == pytest.approx(missed(changed("amount", first == ROW, average, refunded)))
    assert "counts at the average" in words(audit(odd, MONEY))
    assert "zero or more" in refusal(changed("amount", FOREIGN, None), MONEY)


@pytest.mark.parametrize(
    "who",
    [
        pl.format("u{}@example.com", ROW % 7),
        pl.format("10.0.0.{}", ROW % 9),
        pl.format("411111111111111{}", ROW % 9),
        pl.format("411111******111{}", ROW % 9),
        pl.format("XXXX-XXXX-XXXX-111{}", ROW % 9),
        pl.format("123-45-678{}", ROW % 9),
        pl.format("(212) 555-010{}", ROW % 9),
        pl.format("Person {}", ROW // 2),
    ],
)
def test_a_segment_that_identifies_people_is_refused(who):
    assert "data.entity" in refusal(TABLE.with_columns(who=who), {"segments": ["who"]})


def test_a_long_segment_keeps_its_largest_values_and_every_case():
    table = TABLE.with_columns(shop=pl.when(ROW < 500).then(999).otherwise(ROW % 300))
    shops = audit(table, {"segments": ["shop"]}).to_dict()["segments"]["shop"]
    assert len(shops) == 200
    assert {"999", "(all others)"} <= shops.keys()
    assert sum(sum(shop["counts"].values()) for shop in shops.values()) == len(table)


def seasonal(random):
    """Clean traffic: small or large, weekdays only or not, growing, wobbling, with holidays."""
    days = int(random.choice([10, 45, 120, 400]))
    start = np.datetime64("2025-01-01") + random.integers(0, 300)
    dates = start + np.arange(days)
    pace = random.choice([0.3, 3, 30, 120]) * random.choice([0.5, 1, 8]) ** np.linspace(-1, 0, days)
    pace *= random.lognormal(0, random.choice([0, 0.25]), days)
    weekend = random.choice([0, 0.3, 1, 1.5])
    pace[~np.is_busday(dates)] *= weekend
    pace[np.isin(dates, np.arange("2025-12-24", "2026-01-03", dtype="M8[D]"))] *= random.integers(2)
    pace[np.isin(dates, np.arange("2025-04-18", "2025-04-22", dtype="M8[D]"))] = 0
    if not weekend:
        pace[np.isin(dates, np.arange("2025-08-04", "2025-08-16", dtype="M8[D]"))] = 0
    per_day = random.poisson(pace)
    per_day[days // 2] += 8
    return traffic(per_day, random.integers(1 << 30), start)


@pytest.mark.parametrize("seed", range(60))
def test_clean_data_passes_untouched(tmp_path, seed):
    random = np.random.default_rng(seed)
    table = seasonal(random)
    action = pl.when(~ALERT).then(pl.lit("allow")).when(ROW % 9 == 0).then(pl.lit("block"))
    table = table.with_columns(
        action=action.otherwise(pl.lit("review")),
        country=random.zipf(1.5, len(table)) % 60,
        currency=pl.lit("EUR"),
    )
    data = {**DATED, **MONEY, "id": "id", "segments": ["country"]}
    if len(table.filter(EVENT, ALERT)):
        table, data = with_list(tmp_path, table, **data, labels_mature_after=0)
    rules = {"score": "score", "flag": "action", "flagged": ["review", "block"]}
    checks = audit(table, data, rules, date(2027, 1, 1), period="week", **COSTS).checks
    assert checks == Checked(checks.names)


@pytest.mark.parametrize(
    ("detector", "word"),
    [
        ({"flag": "x", "flagged": ["a", "b"], "blocked": "b"}, "flag"),
        ({**MODEL, "threshold_by": "x", "threshold": {"a": 0.7, "b": 0.5}}, "segment"),
    ],
)
def test_rows_that_differ_are_told_apart_in_the_users_words(detector, word):
    table = pl.DataFrame({"id": [1, 1], "label": 1, "score": 0.9, "x": ["a", "b"]})
    assert f"but another {word}." in refusal(table, {"id": "id"}, detector)


def test_a_pattern_of_rules_that_matches_a_column_of_lists_is_refused_by_name():
    table = pl.DataFrame({"label": [1, 0], "R1": [1, 0], "R2": [[1], [0]]})
    assert '"R2" of table holds a List' in refusal(table, None, {"rules": "R*"})


def test_clearing_the_blank_flags_leaves_unclear_results_unclear():
    flags = ["pos"] * 30 + ["neg"] * 60 + ["unclear"] * 10 + [None]
    table = pl.DataFrame({"label": [1] * 20 + [0] * 70 + [1] * 10 + [0], "flag": flags})
    detector = {"flag": "flag", "flagged": "pos", "indeterminate": "unclear"}
    found = audit(table, {"unscored": "cleared"}, detector).to_dict()
    assert found["rows"]["indeterminate"] == 10
    assert list(found["detectors"][0]["counts"].values()) == [20, 10, 0, 61]


def test_a_majority_of_ones_is_seen_in_a_file_apart_from_the_minus_ones(tmp_path):
    for name, flag, rows in (("inliers", 1, 500), ("outliers", -1, 20)):
        TABLE[:rows].select("label", flag=flag).write_csv(tmp_path / f"{name}.csv")
    said = refusal(None, {"path": str(tmp_path)}, {"flag": "flag"})
    assert "holds 1 in 500 cases and -1 in 20" in said


@pytest.mark.parametrize("role", ["count", "weight", "amount"])
def test_a_number_too_large_to_add_up_is_refused(role):
    table = changed("x", ROW == 3, 1e308, TABLE[:50].with_columns(x=1.0))
    assert 'table:4: column "x" holds "1e+308"' in refusal(table, {role: "x"})
