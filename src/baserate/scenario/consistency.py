"""Keys that need each other, or cannot go together, across the sections of a scenario."""

from baserate.scenario.columns import POLICY_KEYS
from baserate.scenario.detectors import evidence_kind
from baserate.scenario.document import FIRST, Document
from baserate.scenario.rates import counts_in
from baserate.scenario.syntax import DataKeys, ScenarioKeys, WindowKeys
from baserate.values.spelling import fold, quoted

# A key under `data`, the key it needs beside it, and what that one holds.
_DATA_NEEDS = (
    ("database", "query", "the SELECT to run there"),
    ("timeout", "query", "the SELECT that it limits"),
    ("trend", "time", "the column of dates"),
    ("labels_mature_after", "time", "the column of dates"),
    ("version", "time", "the column of dates"),
    ("duplicates", "id", "the column of case ids"),
    ("currency", "amount", "the column of amounts"),
    ("positives", "id", "the column of case ids"),
    ("below_the_line", "label", "the column of outcomes in both files"),
    ("positive", "label", "the column these values are in"),
    ("negative", "label", "the column these values are in"),
)


def check_consistency(keys: ScenarioKeys, document: Document, *, table_given: bool) -> None:
    _check_evidence(keys, document, table_given)
    _check_operating_threshold(keys, document)
    _check_volume_and_age(keys, document)
    _check_policies(keys, document)
    if keys.data:
        _check_data(keys.data, document, table_given)
        _check_window(keys.data, document)
        _check_unit(keys.data, document)


def _check_evidence(keys: ScenarioKeys, document: Document, table_given: bool) -> None:
    kinds = [
        evidence_kind(("detectors", index), document) for index in range(len(keys.detectors or ()))
    ]
    first = kinds[0] if kinds else None
    counted = bool(keys.detectors and counts_in(keys.detectors[0]))
    if first in ("rates", "counts") and (document.has("data") or table_given):
        document.report(
            FIRST,
            f"the first detector is the one audited on the data, but it gives {first}. "
            "Put one with a score or flag column first, or leave the data out.",
        )
    elif first == "rates" and document.lacks("base_rate") and not counted:
        document.report(
            FIRST,
            "stated rates need base_rate, the share of cases that are events. "
            "Add a line such as base_rate: 0.1%.",
        )
    if "columns" in kinds and document.lacks("data"):
        document.report(
            ("detectors", kinds.index("columns")),
            "this detector reads columns, but there is no data section. "
            f"Add data, with {'its label' if table_given else 'its path and label'}.",
        )


def _check_operating_threshold(keys: ScenarioKeys, document: Document) -> None:
    if not (
        evidence_kind(FIRST, document) == "columns"
        and document.has(*FIRST, "score")
        and document.lacks(*FIRST, "threshold")
        and document.lacks(*FIRST, "flag")
        and not (keys.data and keys.data.only_alerts)
    ):
        return
    if keys.data and keys.data.unlabelled in ("sampled", "unknown"):
        document.report(
            (*FIRST, "threshold"),
            f"it is missing, and unlabelled: {keys.data.unlabelled} depends on which cases were "
            "flagged. Add the threshold that was in use, or a flag column.",
        )
    elif all(document.lacks(name) for name in ("costs", "capacity", "target_precision")):
        document.report(
            (*FIRST, "threshold"),
            "it is missing. Add the threshold in use or a flag column, "
            "or give costs, capacity or target_precision to choose one by.",
        )


def _check_volume_and_age(keys: ScenarioKeys, document: Document) -> None:
    undated = document.lacks("data", "time")
    volume_unknown = undated or document.lacks("period") or document.has("base_rate")
    counts = keys.detectors[0].counts if keys.detectors else None
    partial = counts if document.lacks(*FIRST, "counts", "true_negatives") else None
    if partial or (keys.data and keys.data.only_alerts):
        volume_unknown = document.lacks("period")
    counted = sum(count or 0 for _, count in partial or ())
    if keys.population and keys.population < counted:
        document.report(
            ("population",),
            f"{keys.population:,} is fewer than the {counted:,} cases under counts. "
            "Write how many cases were checked to give those counts, or leave it out.",
        )
    if document.has("capacity") and document.lacks("population") and volume_unknown:
        document.report(
            ("capacity",),
            "it cannot be compared with the alerts while the real volume is unknown. "
            "Add population, the number of cases per period.",
        )
    if document.has("limits", "max_data_age") and undated and document.lacks("as_of"):
        document.report(
            ("limits", "max_data_age"), "nothing dates the figures. Add data.time or as_of."
        )


def _check_policies(keys: ScenarioKeys, document: Document) -> None:
    blocks = any(document.has(*FIRST, name) for name in ("block_threshold", "blocked"))
    if blocks and keys.costs and document.lacks("costs", "false_block"):
        document.report(
            ("costs", "false_block"),
            "it is missing, and the detector blocks cases. Add what it costs to block one wrongly.",
        )
    if document.has("costs", "false_block") and not blocks:
        document.report(
            ("costs", "false_block"),
            "nothing is blocked. Add block_threshold or blocked to the first detector. To ask "
            "whether blocking would pay, set block_threshold above every score.",
        )
    for name in POLICY_KEYS:
        if keys.data and keys.data.unit == "entity" and document.has(*FIRST, name):
            document.report(
                (*FIRST, name),
                "it acts on single rows, so it cannot go with unit: entity. Remove one of the "
                "two: data.entity alone gives the figures by entity as well.",
            )
    for name in ("queue", "analysts"):
        if document.has(name) and document.lacks("capacity"):
            document.report((name,), "it needs capacity. Add the alerts that can be worked.")
    if keys.queue == "highest_first" and document.lacks(*FIRST, "score"):
        document.report(
            ("queue",), "highest_first needs the first detector's score. Add it, or write arrival."
        )
    if document.has("risk_thresholds") and document.lacks(*FIRST, "score"):
        document.report(
            ("risk_thresholds",), "it needs the first detector's score, as a probability. Add it."
        )


def _check_data(data: DataKeys, document: Document, table_given: bool) -> None:
    if not table_given and document.lacks("data", "path") and document.lacks("data", "query"):
        document.report(("data", "path"), "it is missing. Add the file that holds the cases.")
    if document.has("data", "path") and document.has("data", "query"):
        document.report(("data", "query"), "the cases have one source. Keep path or query.")
    if document.lacks("data", "label") and document.lacks("data", "positives"):
        document.report(
            ("data", "label"),
            "it is missing. Add the column that says what each case really was, "
            "or positives, a file of the ids known to be positive.",
        )
    for name, needed, meaning in _DATA_NEEDS:
        if document.has("data", name) and document.lacks("data", needed):
            document.report(("data", name), f"it needs {needed}. Add {needed}, {meaning}.")
    lists = [("data", "positives", at, "date") for at in range(len(data.positives or ()))]
    for date in lists:
        if document.has(*date) and document.lacks("data", "time"):
            document.report(date, "it needs time. Add time, the column of the cases' own dates.")
    if (
        any(document.lacks(*date) for date in lists)
        and document.has("data", "time")
        and document.lacks("data", "labels_mature_after")
    ):
        document.report(
            ("data", "positives"),
            "such a list fills up late, so recent catches would look like false alarms. "
            "Add labels_mature_after, such as 60 days, or 0 if the list is complete. Or name the "
            "list's column of dates as date, to have the wait measured.",
        )
    if isinstance(data.sampled_by, tuple) and document.lacks(*FIRST, "score"):
        document.report(
            ("data", "sampled_by"),
            "score edges need the first detector's score. Add score, or name a column instead.",
        )
    if data.misses_reported == 0:
        document.report(
            ("data", "misses_reported"),
            "if no miss is ever reported, misses are unknown. Write unlabelled: unknown instead.",
        )
    by_complaint = document.has("data", "positives") or data.unlabelled == "negative"
    if document.has("data", "misses_reported") and not by_complaint:
        document.report(
            ("data", "misses_reported"),
            "it is for misses that are known only when someone reports them. "
            "Add unlabelled: negative or positives, or leave it out.",
        )
    positive = {fold(label) for label in data.positive or ()}
    for label in data.negative or ():
        if fold(label) in positive:
            document.report(
                ("data", "negative"), f"{quoted(label)} is also under positive. Keep it in one."
            )


def _check_unit(data: DataKeys, document: Document) -> None:
    key = ("data", "unit")
    if data.unit != "entity":
        return
    if document.lacks("data", "entity"):
        document.report(key, "it needs entity. Add entity, the column of cards or patients.")
    sampled = {
        "weight": document.has("data", "weight"),
        "below_the_line": document.has("data", "below_the_line"),
        "sampled_by": document.has("data", "sampled_by"),
        "unlabelled: sampled": data.unlabelled == "sampled",
    }
    for name in (name for name, stated in sampled.items() if stated):
        document.report(
            key,
            f"entity cannot go with {name}, as a sample of rows does not show all that happened "
            "to an entity. Leave unit out, or give the data one row for each entity.",
        )


def _check_window(data: DataKeys, document: Document) -> None:
    key, window = ("data", "window"), data.window
    if window not in (None, "all") and document.lacks("data", "time"):
        document.report(key, "it needs time. Add time, the column of dates.")
    if window == "latest" and document.lacks("data", "trend"):
        document.report(key, "latest needs trend, to say which period. Add one: trend: month.")
    if isinstance(window, WindowKeys):
        if document.lacks(*key, "from") and document.lacks(*key, "to"):
            document.report(key, "it has no dates. Write from, to or both.")
        if window.start and window.end and window.start > window.end:
            document.report(key, f"from ({window.start}) is after to ({window.end}). Swap them.")
