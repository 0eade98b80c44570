"""A detector that reads columns: scores, flags or rules, and the policy it is run under."""

from baserate.core.inputs import Columns
from baserate.errors import Key
from baserate.scenario.document import FIRST, Document
from baserate.scenario.syntax import DetectorKeys
from baserate.values.spelling import fold, quoted

POLICY_KEYS = ("block_threshold", "blocked", "threshold_by")
_NEEDS = {
    "threshold": "score",
    "lower_is_riskier": "score",
    "block_threshold": "score",
    "threshold_by": "score",
    "flagged": "flag",
    "blocked": "flagged",
    "unflagged": "flagged",
    "indeterminate": "flag",
}
COLUMN_KEYS = ("score", "flag", *_NEEDS, "rules", "rule")


def columns_of(entry: DetectorKeys, key: Key, document: Document) -> Columns:
    by_value = entry.threshold if isinstance(entry.threshold, dict) else {}
    flagged = entry.flagged or ()
    listed = set(map(fold, flagged))
    columns = entry.fill(
        Columns,
        threshold=None if by_value else entry.threshold,
        thresholds=tuple(by_value.items()),
        flagged=(*flagged, *(value for value in entry.blocked or () if fold(value) not in listed)),
    )
    _check_outputs(columns, key, document)
    _check_policy(columns, key, document)
    return columns


def _check_outputs(columns: Columns, key: Key, document: Document) -> None:
    for name, column in _NEEDS.items():
        if document.has(*key, name) and document.lacks(*key, column):
            document.report((*key, name), f"it needs a {column} column. Add {column}: COLUMN.")
    clear = set(map(fold, columns.flagged + columns.unflagged))
    for value in columns.indeterminate:
        if fold(value) in clear:
            document.report(
                (*key, "indeterminate"),
                f"{quoted(value)} is also listed as a clear result. Keep it in one place.",
            )
    outputs = [name for name in ("rules", "rule", "score", "flag") if document.has(*key, name)]
    if outputs[1:] and outputs[0] in ("rules", "rule"):
        document.report(
            (*key, outputs[0]),
            f"it cannot go with {outputs[1]} in one detector. Keep one, and list the other as a "
            "detector of its own.",
        )


def _check_policy(columns: Columns, key: Key, document: Document) -> None:
    for name in POLICY_KEYS:
        if key != FIRST and document.has(*key, name):
            document.report(
                (*key, name),
                "it goes only with the first detector, the one in use. Remove it: a rival with a "
                "score is also weighed at its own best thresholds.",
            )
    if columns.thresholds and document.lacks(*key, "threshold_by"):
        document.report(
            (*key, "threshold"),
            "it gives several, so add threshold_by: the column that holds these values.",
        )
    if document.has(*key, "blocked") and document.has(*key, "block_threshold"):
        document.report((*key, "blocked"), "block_threshold says what is blocked too. Keep one.")
    if document.has(*key, "threshold_by") and not columns.thresholds and document.lacks("costs"):
        document.report(
            (*key, "threshold_by"),
            "choosing a threshold for each value needs costs. Add costs, or give the thresholds "
            "in use, as in threshold: {web: 0.2, app: 0.5}.",
        )
    sign, block = -1 if columns.lower_is_riskier else 1, columns.block_threshold
    review = [t for t in (*dict(columns.thresholds).values(), columns.threshold) if t is not None]
    if block is not None and (over := [t for t in review if sign * t > sign * block]):
        document.report(
            (*key, "block_threshold"),
            f"{block:g} is less risky than the threshold, {over[0]:g}. Blocked cases are the "
            "riskiest alerts, so swap the two.",
        )
