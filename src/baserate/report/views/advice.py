"""Which template words the advice, and what page one says beside it."""

from dataclasses import dataclass

from baserate.core.attention import advised, cheaper_order
from baserate.core.audit import Audit
from baserate.core.decision.options import Option


@dataclass(frozen=True)
class AdviceView:
    audit: Audit
    choices: tuple[Option, ...]  # those on page one

    @property
    def wording(self) -> str:
        """The file in templates/advice/."""
        advice = self.audit.recommendation
        if advice.option is None:
            return "misses_unknown" if advice.reason == "misses_unknown" else "undecided"
        return advice.kind if advice.kind in ("keep", "retire_rules") else "change"

    @property
    def overtaken(self) -> bool:
        """A warning shows that today's cases are unlike those that the advice rests on."""
        stands = self.audit.recommendation.reason in ("contradicted", "backwards", "hopeless")
        return bool(self.audit.early_warnings) and not stands

    @property
    def ask_what_changed(self) -> bool:
        drift = self.audit.drift
        return bool(drift and drift.leads and not drift.mix)

    @property
    def pick(self) -> Option | None:
        return advised(self.audit)

    @property
    def sorting_saves_more(self) -> bool:
        reordered, pick = cheaper_order(self.audit), self.pick
        return bool(reordered and pick and reordered.gain > pick.gain)

    @property
    def ruled_out(self) -> list[tuple[Option, str | None]]:
        """Cheaper choices that a limit rules out, each with one that it breaks and ours keeps."""
        chosen, other = self.audit.recommendation.option, self.audit.recommendation.runner_up
        if not (chosen and self.audit.prices):
            return []
        best = max(chosen.gain, (other or chosen).gain)
        return [
            (option, next(iter(sorted(_broken(option) - _broken(chosen))), None))
            for option in self.choices
            if option.kind not in ("keep", "no_detector") and not option.assumed
            if option.meets_limits is False and option.gain > best
        ]

    @property
    def cheaper_on_paper(self) -> bool:
        chosen = self.audit.recommendation.option
        assumed = (option for option in self.choices if option.assumed and self.audit.prices)
        return chosen is not None and any(option.gain > chosen.gain for option in assumed)

    @property
    def catches_to_ask_for(self) -> float | None:
        """What a detector with a tenth of the false alarms must catch to pay, if that is news."""
        audit, today = self.audit, self.audit.options[0]
        needed = audit.fix.break_even_catches
        if not needed or audit.fix.target_met or today.unworked_alerts or audit.conditions.blocking:
            return None
        return needed if needed < today.outcome.frequencies.caught.whole else None


def _broken(option: Option) -> set[str]:
    return {name for name, margin in option.margins.items() if margin[0] < 0}
