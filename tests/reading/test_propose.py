from datetime import date

import polars as pl
import pytest

from baserate.errors import BaserateError
from baserate.reading.propose.proposal import Proposal, propose

TABLE = pl.DataFrame(
    {
        "transactionId": range(8),
        "created_at": [date(2026, 3, 4)] * 8,
        "amount": [12.5, 3.0] * 4,
        "channel": ["web", "app"] * 4,
        "decision": ["block", "allow"] * 4,
        "rival": [0.5, 0.25] * 4,
        "fraud_score": [0.9, 0.1] * 4,
        "is_fraud": [1, 0] * 4,
        "n": [3, 4] * 4,
    }
)


@pytest.mark.parametrize(
    "write", ["write_csv", "write_parquet", "write_excel", "write_ndjson", "write_ipc"]
)
def test_columns_are_guessed_in_every_format(tmp_path, write):
    getattr(TABLE, write)(tmp_path / "d.xlsx")
    assert propose(tmp_path / "d.xlsx") == Proposal(
        columns=tuple(TABLE.columns),
        label="is_fraud",
        scores=("fraud_score", "rival"),
        flag="decision",
        flag_values=("allow", "block"),
        amount="amount",
        time="created_at",
        count="n",
        segments=("channel",),
        domain="fraud",
        common_events=3 / 7,
    )


def test_label_values_are_listed_and_not_judged(tmp_path):
    (tmp_path / "d.csv").write_text("Export, March\n\noutcome;s100b\nGood;0,13\nPoor;1,4\n")
    expected = Proposal(
        ("outcome", "s100b"), "outcome", ("Good", "Poor"), ("s100b",), common_events=0.5
    )
    assert propose(tmp_path / "d.csv") == expected


def test_a_missing_or_empty_file_is_refused(tmp_path):
    with pytest.raises(BaserateError, match="no file matches"):
        propose(tmp_path / "d.csv")
    (tmp_path / "d.csv").touch()
    with pytest.raises(BaserateError, match="no columns"):
        propose(tmp_path / "d.csv")


def test_german_column_names_are_recognised(tmp_path):
    names = {
        "transactionId": "Vorgangs-Nr.",
        "amount": "Rechnungsbetrag (€)",
        "decision": "Entscheidung",
    }
    table = TABLE.drop("is_fraud", "n").rename(names)
    table.with_columns(Prüfergebnis=pl.Series(["Betrug", "ok"] * 4)).write_csv(tmp_path / "d.csv")
    found = propose(tmp_path / "d.csv")
    assert (found.id, found.amount, found.flag) == tuple(names.values())
    assert (found.label, found.segments) == ("Prüfergebnis", ("channel",))


def proposed(folder, **columns):
    size = 200
    table = {name: (list(cells) * size)[:size] for name, cells in columns.items()}
    pl.DataFrame({"score": [row / size for row in range(size)], **table}).write_csv(
        folder / "d.csv"
    )
    return propose(folder / "d.csv")


@pytest.mark.parametrize("name", ["disposition", "alert_disposition", "cancer", "reference_result"])
def test_labels_by_the_names_of_each_field(tmp_path, name):
    found = proposed(tmp_path, test_result=["pos", "neg"], status=["a", "b"], **{name: "nnnny"})
    assert (found.label, found.flag) == (name, "test_result")


def test_ids_entities_versions_and_weights(tmp_path):
    found = proposed(
        tmp_path,
        card_type=["visa", "amex"],
        card_id=range(195),
        payment_id=range(200),
        app_version=["1.2", "1.3"],
        model_version=["v1", "v2"],
        closed_at=["2026-02-01"],
        day=["2026-01-01"],
        weight_kg=[1, 2],
        weight=[1, 50],
        amount=[400.5],
        amount_eur=[1.5],
        label=[0, 1],
    )
    assert (found.id, found.entity, found.version) == ("payment_id", "card_id", "model_version")
    assert (found.weight, found.amount, found.currency) == ("weight", "amount_eur", "EUR")
    assert (found.time, found.common_events) == ("day", None)


def test_a_patients_weight_is_no_sampling_weight(tmp_path):
    found = proposed(tmp_path, weight=range(50, 110), patient_id=range(200), cancer=[0, 0, 0, 1])
    assert (found.weight, found.entity, found.id) == (None, None, "patient_id")
    assert (found.domain, found.common_events) == ("medical", 0.25)


def test_a_name_that_occurs_twice_is_not_proposed(tmp_path):
    (tmp_path / "d.csv").write_text("label,score,score,risk\n1,0.1,0.2,0.3\n0,0.2,0.3,0.4\n")
    found = propose(tmp_path / "d.csv")
    assert (found.scores, found.doubled) == (("risk",), ("score",))


def test_a_file_with_no_header_is_refused(tmp_path):
    (tmp_path / "d.csv").write_text("1,0.97\n0,0.01\n0,0.2\n")
    with pytest.raises(BaserateError, match="no header"):
        propose(tmp_path / "d.csv")


def test_an_export_of_alerts_is_told_by_its_flag_or_its_names(tmp_path):
    assert proposed(tmp_path, flagged=[1], label=[0, 1]).only_alerts
    assert not proposed(tmp_path, flagged=[0, 1], disposition=["a", "b"]).only_alerts
    assert not proposed(tmp_path, alert_id=range(200), label=[0, 1]).only_alerts  # scores from 0


@pytest.mark.parametrize(("no", "yes"), [("proba_0", "proba_1"), ("p_not_fraud", "p_fraud")])
def test_the_chance_of_no_event_is_not_the_score(tmp_path, no, yes):
    table = pl.DataFrame({"y": [0, 1], no: [0.8, 0.1], yes: [0.2, 0.9], "score_0": [0.5, 0.6]})
    table.write_csv(tmp_path / "d.csv")
    assert propose(tmp_path / "d.csv").scores == (yes, "score_0")


def test_numbered_and_compound_names_are_recognised(tmp_path):
    columns = {"bpa_fired": [0, 1] * 20, "icu": [0, 1] * 20, "sepsis3": [1, 0] * 20}
    pl.DataFrame({**columns, "Kartennummer": [*range(20)] * 2}).write_csv(tmp_path / "d.csv")
    found = propose(tmp_path / "d.csv")
    assert (found.label, found.flag, found.entity) == ("sepsis3", "bpa_fired", "Kartennummer")


@pytest.mark.parametrize("truth", [["Dx"], ["Culture"], ["Admission Dx", "Final Dx"]])
def test_a_result_beside_a_diagnosis_is_the_detectors(tmp_path, truth):
    table = {"Result": ["Positive", "Negative", "Equivocal", "Negative"] * 2}
    table |= dict.fromkeys(truth, ("TB", "No TB") * 4)
    pl.DataFrame(table).write_csv(tmp_path / "d.csv")
    found = propose(tmp_path / "d.csv")
    assert (found.label, found.flag) == (truth[-1], "Result")
