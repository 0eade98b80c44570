"""Numbers joined to the scenario's nouns, with the right singular and plural."""

from dataclasses import dataclass
from functools import cached_property
from math import isclose

from markupsafe import Markup

from baserate.core.calendar import longer_periods
from baserate.core.decision.conditions import Conditions
from baserate.core.decision.options import Option
from baserate.core.decision.outcome import Frequency, Outcome
from baserate.core.stats.bayes import whole
from baserate.report import formatting
from baserate.report.words import capitalised, with_article

Number = Frequency | float

_CENTS_BELOW = 10


@dataclass(frozen=True)
class Phrasing:
    """What templates call `say`. A `Frequency` is in the report's population already."""

    words: dict[str, str]
    conditions: Conditions
    today: Outcome  # as worked

    def phrase(self, pattern: str, *figures: object) -> Markup:
        """A whole label, such as "{Alerts} that are real", "What {a flag} says" or "Today: {}"."""
        return Markup(pattern).format(*figures, **self._nouns)

    @cached_property
    def _nouns(self) -> dict[str, str]:
        opening = {key.capitalize(): capitalised(word) for key, word in self.words.items()}
        one = {f"a {key}": with_article(word) for key, word in self.words.items()}
        return self.words | opening | one

    def volume(self, per_population: float) -> Frequency:
        """A number of cases in the audit's population, as one in the report's."""
        return formatting.as_frequency(
            abs(per_population) * self.conditions.reference_class.multiple
        )

    def money(self, amount: float | None) -> str:
        """A price, to the cent."""
        return formatting.money(amount, self._currency)

    def roughly(self, amount: float) -> str:
        """A sum that was worked out, and so has no use for cents unless it is small."""
        return formatting.money(amount, self._currency, _CENTS_BELOW)

    def cost(self, per_population: float) -> str:
        """The size of a cost or saving in the audit's population, as one in the report's."""
        return self.saving(abs(per_population))

    def saving(self, per_population: float) -> str:
        """The same, with a minus sign for a loss."""
        return self.roughly(per_population * self.conditions.reference_class.multiple)

    def extra_cost(self, option: Option) -> str:
        """The gap to today's cost, as both are printed, so that a table bears it out."""
        own, today = option.worked.cost, self.today.cost
        multiple = self.conditions.reference_class.multiple
        gap = abs(option.extra_cost or 0.0) * multiple
        if own is None or today is None or min(own * multiple or gap, gap) < _CENTS_BELOW:
            return self.roughly(gap)
        return self.roughly(abs(whole(own * multiple) - whole(today * multiple)))

    def extra(self, option: Option, cell: str) -> float:
        """The same for its `caught` or `false_alarms`."""
        return self.gap(*(getattr(o.frequencies, cell) for o in (option.worked, self.today)))

    def gap(self, one: Frequency, other: Frequency) -> float:
        """Between two counts as they are printed: signed, and in the audit's population."""
        gap = one.whole - other.whole or round(one.exact - other.exact, 9)
        return gap / self.conditions.reference_class.multiple

    def unworked(self, option: Option) -> Frequency:
        """What works as many alerts as today leaves as many, however its counts are rounded."""
        raised, worked = option.outcome.frequencies.alerts, option.worked.frequencies.alerts
        today = self.today.frequencies.alerts
        return self.volume(
            self.gap(raised, today if isclose(worked.exact, today.exact) else worked)
        )

    @staticmethod
    def bears_out(part: Frequency, total: Frequency, share: float) -> bool:
        """Whether a reader who divides the two printed counts gets about this share."""
        printed = part.whole / (total.whole or 1)
        return part.under_one or abs(printed - share) <= min(0.015, share / 10, (1 - share) / 10)

    def money_tick(self, amount: float) -> str:
        return formatting.short(amount, self._currency)

    @property
    def _currency(self) -> str | None:
        return self.conditions.costs.currency if self.conditions.costs else None

    @staticmethod
    def verb(number: Number, singular: str, plural: str) -> str:
        count = formatting.as_frequency(number)
        return singular if count.under_one or count.whole == 1 else plural

    def noun(self, number: Number, word: str) -> str:
        """`word` is the singular's key, such as "alert" or "is_event", or a plain English noun."""
        plural = "entities" if word == "entity" else word.replace("is_", "are_") + "s"
        return self.verb(number, self.words.get(word, word), self.words.get(plural, plural))

    def __call__(self, number: Number, word: str, bold: bool = False, between: str = "") -> Markup:
        """ "1 alert", "1,949 alerts", "no alerts"; `between` gives "50 more alerts"."""
        figure = formatting.count(number) if formatting.as_frequency(number) else "no"
        if between in ("more", "fewer") and formatting.as_frequency(number).under_one:
            return Markup("slightly {} {}").format(between, self.noun(2, word))
        pattern = "<b>{}</b> {}" if bold else "{} {}"
        return Markup(pattern).format(figure, f"{between} {self.noun(number, word)}".lstrip())

    @staticmethod
    def figure(number: Number, bold: bool) -> Markup:
        return Markup("<b>{}</b>" if bold else "{}").format(formatting.count(number))

    def are(self, number: Number, word: str, bold: bool = False) -> Markup:
        """ "950 are fraud", "1 is fraud", "none is fraud"."""
        if formatting.as_frequency(number):
            return self(number, word, bold)
        return Markup("<b>none</b> {}" if bold else "none {}").format(self.words[word])

    def share_that(self, share: float, word: str) -> str:
        """ "about 9 in 100 have the condition", "1 in 100 has the condition"."""
        phrase = formatting.frequency(share, least=4.5)
        one = phrase.removeprefix("about ").startswith("1 in ")
        return f"{phrase} {self.noun(1 if one else 2, word)}"

    def trickle(self, number: Frequency) -> tuple[int, str, int] | None:
        """Under one case a period, as (cases, period, periods): 0.1 a day is 3 in 1 month."""
        reference_class = self.conditions.reference_class
        if not number.under_one or reference_class.period is None:
            return None
        per_period, multiple = number.exact / reference_class.periods, 1
        for longer, multiple in longer_periods(reference_class.period):
            if per_period * multiple >= 2:
                return whole(per_period * multiple), longer, 1
        yearly = per_period * multiple
        return max(whole(yearly), 1), "year", max(whole(1 / yearly), 1)
