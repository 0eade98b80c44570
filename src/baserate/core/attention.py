"""Why an audit needs someone's attention, if it does."""

from typing import Literal, get_args

from baserate.core.audit import Audit

# The most pressing first.
Concern = Literal["breached", "contradicted", "broken", "worsening", "swamped", "saving"]

_SWAMPED = 0.1  # of the alerts, left unworked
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
        "swamped": is_swamped(audit),
        "saving": _saves(audit) or saves_by_sorting(audit),
    }
    return tuple(concern for concern in get_args(Concern) if found[concern])


def is_swamped(audit: Audit) -> bool:
    today = audit.options[0]
    return today.unworked_alerts > _SWAMPED * today.outcome.expected.alerts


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


def saves_by_sorting(audit: Audit) -> bool:
    """Today's setting stays, but working its highest scores first is proven to cost less."""
    saving = audit.queue and audit.queue.highest_first_saving
    return bool(audit.prices and saving and saving.proven) and audit.recommendation.kind == "keep"


def _saves(audit: Audit) -> bool:
    """A change is advised for its price only when the saving is proven."""
    advice = audit.recommendation
    return advice.reason == "cheapest" and advice.kind != "keep"
