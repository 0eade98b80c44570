"""Why an audit needs someone's attention, if it does."""

from typing import Literal, get_args

from baserate.core.audit import Audit
from baserate.core.decision.options import Option

# The most pressing first.
Concern = Literal["breached", "contradicted", "broken", "worsening", "swamped", "saving"]

_TELLING_FALL = 0.03  # of the figure itself, since stated rates have no noise to stay within


def concerns_of(audit: Audit) -> tuple[Concern, ...]:
    verdict = audit.verdict
    found = {
        "breached": audit.breached,
        "contradicted": verdict.diagnosis == "contradicted" or verdict.collapsed_claim,
        "broken": verdict.useless or (audit.checks and audit.checks.confidence_scores),
        "worsening": has_fallen(audit)
        or audit.early_warnings
        or audit.version_is_worse
        or (audit.drift and audit.drift.worse),
        "swamped": audit.options[0].swamped,
        "saving": _saves(audit),
    }
    return tuple(concern for concern in get_args(Concern) if found[concern])


def has_fallen(audit: Audit) -> bool:
    """Since the last period or edition, and not through a setting that someone chose."""
    change = audit.change
    if change is None or (change.basis == "edition" and audit.settings_changed):
        return False
    rarer = change.main_cause == "base_rate"  # fewer events are no bad news
    moved = {
        "precision": change.precision_moved and not rarer,
        "sensitivity": change.sensitivity_fell,
    }
    return any(
        getattr(change.after, rate) < getattr(change.before, rate) * (1 - _TELLING_FALL)
        for rate in moved
        if moved[rate]
    )


def cheaper_order(audit: Audit) -> Option | None:
    """Today's setting worked highest score first, if that is proven to cost less."""
    reordered = audit.queue.highest_first if audit.queue and audit.prices else None
    return reordered if reordered and reordered.beats_luck else None


def advised(audit: Audit) -> Option | None:
    """The recommended option or, if today's setting stays, a cheaper order of working it."""
    advice = audit.recommendation
    return (cheaper_order(audit) if advice.kind == "keep" else None) or advice.option


def _saves(audit: Audit) -> bool:
    """A change is advised for its price only when the saving is proven."""
    advice = audit.recommendation
    reordered = advised(audit) is not advice.option
    return reordered or (advice.reason == "cheapest" and advice.kind != "keep")
