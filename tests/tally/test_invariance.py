"""What must not change an audit, and what must hold in every one."""

import json

import numpy as np
import polars as pl
import pytest

import baserate
from baserate.report.formatting import threshold as printed
from tests.tally.tables import MODEL, RIVAL, RULES, SHAPES, audit_of, close, leaves, random_table

COSTS = {"false_alarm": 3, "miss": 40}
EVERYTHING = {
    "count": "n", "weight": "w", "amount": "amount",
    "segments": "region", "time": "day", "trend": "month",
}  # fmt: skip
SHARES = ("precision", "sensitivity", "false_positive_rate", "roc_auc", "base_rate")
every_shape = pytest.mark.parametrize("shape", SHAPES)


def figures(table, **data):
    keys = {"costs": {"false_alarm": 3, "miss": "amount"}, "period": "day", "capacity": 9}
    audit = audit_of(table, MODEL, {"score": "rival"}, RULES, data=EVERYTHING | data, **keys)
    assert audit.thresholds.best.saving
    return leaves(audit.to_dict())


@every_shape
def test_row_order_batches_and_files_do_not_matter(shape, monkeypatch, tmp_path):
    table = random_table(1, shape)
    expected = close(figures(table))
    assert figures(table.sample(fraction=1, shuffle=True, seed=1)) == expected
    for number, part in enumerate(table.sort("label").iter_slices(110)):
        part.write_parquet(tmp_path / f"{number}.parquet")
    assert figures(None, path=str(tmp_path / "*.parquet")) == expected
    monkeypatch.setattr("baserate.reading.cases.BATCH_ROWS", 17)
    assert figures(table) == expected


def test_a_count_is_that_many_rows():
    table = random_table(2, "ties")
    repeated = table[np.repeat(np.arange(len(table)), table["n"])].with_columns(n=1)
    assert figures(repeated) == close(figures(table))


@every_shape
def test_lower_is_riskier_mirrors_the_scores(shape):
    table = random_table(3, shape)
    mirror = {**MODEL, "threshold": -0.5, "lower_is_riskier": True}
    plain = audit_of(table, costs=COSTS)
    turned = audit_of(table.with_columns(-pl.col("score")), mirror, costs=COSTS)
    assert turned.detectors[0].counts == plain.detectors[0].counts
    assert turned.detectors[0].roc_auc == plain.detectors[0].roc_auc
    assert [o.threshold and -o.threshold for o in turned.options] == [
        o.threshold for o in plain.options
    ]


@pytest.mark.parametrize("lower", [False, True])
@every_shape
def test_a_printed_threshold_typed_back_gives_the_same_counts(shape, lower):
    table, model = random_table(4, shape), {**MODEL, "lower_is_riskier": lower}
    if lower:  # a score that points the wrong way gets no menu
        table = table.with_columns(score=1 - pl.col("score"))
    audit = audit_of(table, model, costs=COSTS)
    assert len(audit.thresholds.menu) > 2
    for option in audit.thresholds.menu:
        typed = {**model, "threshold": printed(option.threshold)}
        again = audit_of(table, typed, data={"only_alerts": False}).detectors[0]
        assert vars(again.counts) == close(vars(option.outcome.expected))


def test_the_lowest_float32_can_be_a_threshold():
    lowest = np.finfo(np.float32).min
    table = pl.DataFrame({"label": [1, 0, 1], "score": np.float32([lowest, -np.inf, 1])})
    assert np.float32(audit_of(table).thresholds.menu[-1].threshold) == lowest


def random_audit(seed):
    """Any combination of keys on any table, most of them degenerate."""
    random = np.random.default_rng(seed)

    def pick(*choices):
        return choices[random.integers(len(choices))]

    table = random_table(seed, pick(*SHAPES), pick(1, 3, 12, 60, 400, 400))
    label, score, flag = pl.col("label"), pl.col("score"), pl.col("flag")
    unlabelled = pick(None, None, None, "negative", "sampled", "unknown")
    checked = pick(flag, flag | (pl.col("n") > 1), pl.col("day").dt.month() < 4, score > 0.5)
    table = table.with_columns(
        label=pl.when(checked if unlabelled else True).then(pick(*[label] * 8, 0, 1)),
        rival=pl.when(pick(True, True, False, score >= 0.5, flag, label == 0)).then("rival"),
        day=pl.when(pick(True, pl.col("n") != 1)).then("day"),
        n=pl.col("n") * pick(1, 1, 10**9),
    )
    first = pick(MODEL, MODEL, RULES, {**MODEL, "threshold": 2}, {**RULES, "score": "score"})
    others = [
        pick(RIVAL, {"name": "Rival", "score": "rival"}),
        {"name": "Card", "sensitivity": 0.9, "false_positive_rate": 0.01},
    ]
    data = {key: value for key, value in EVERYTHING.items() if pick(True, False)}
    if "trend" in data:
        data |= {"time": "day", "window": pick("all", "latest"), "labels_mature_after": pick(0, 20)}
    keys = {
        "base_rate": pick(None, None, 1e-6, 0.3),
        "costs": pick(None, COSTS, {**COSTS, "miss": "amount" if "amount" in data else 0.5}),
        "target_precision": pick(None, 0.6),
        "limits": pick(None, {"min_sensitivity": 0.9}, {"min_precision": 0.5}),
        **pick({}, {"population": 5000, "period": "week", "capacity": pick(None, 2, 900)}),
    }
    if keys["costs"] and not unlabelled:
        first = pick(first, {"name": "Model", "score": "score"})
    detectors = [first, *others[: pick(0, 1, 2)]]
    return audit_of(table, *detectors, data=data | {"unlabelled": unlabelled}, **keys)


@pytest.mark.parametrize("seed", range(300))
def test_any_combination_gives_sound_figures_or_a_refusal(seed):
    try:
        audit = random_audit(seed)
    except baserate.BaserateError as error:
        assert all(problem.key or problem.place for problem in error.problems)
        return
    found = leaves(json.loads(json.dumps(audit.to_dict(), allow_nan=False)))
    for path, value in found.items():
        name = path.rpartition("/")[2]
        if name in SHARES and "/log_odds/" not in path and "/differs/" not in path:
            assert value is None or 0 <= value <= 1, path
            interval = path.replace(f"/{name}", f"/intervals/{name}")
            if f"{interval}/0" in found:
                assert found[f"{interval}/0"] - 1e-12 <= value <= found[f"{interval}/1"] + 1e-12
    rows = audit.rows
    assert rows.audited <= rows.read - rows.no_score - rows.no_date - rows.pending
    chosen = audit.recommendation.option
    assert chosen is None or not (chosen.assumed or chosen.few_cases)
    if audit.base_rate is not None:
        frequencies = vars(audit.detectors[0].frequencies).values()
        assert sum(frequencies) == pytest.approx(audit.population, abs=0.501, rel=1e-15)
