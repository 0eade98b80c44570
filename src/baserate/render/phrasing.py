"""Numbers joined to the scenario's nouns, with the right singular and plural."""

from dataclasses import dataclass

from markupsafe import Markup

from baserate import formatting
from baserate.core.outcome import Count, over_a_longer_time
from baserate.core.setting import Setting

Number = Count | float


@dataclass(frozen=True)
class Phrasing:
    """What templates call `say`. A `Count` is in the report's population already."""

    words: dict[str, str]
    setting: Setting

    def volume(self, per_population: float) -> Count:
        """A number of cases in the audit's population, as one in the report's."""
        return formatting.as_count(abs(per_population) * self.setting.counting.multiple)

    def money(self, amount: float | None) -> str:
        costs = self.setting.costs
        return formatting.money(amount, costs and costs.currency)

    def cost(self, per_population: float | None) -> str:
        """The size of a cost or saving in the audit's population, as one in the report's."""
        multiple = self.setting.counting.multiple
        return self.money(None if per_population is None else abs(per_population) * multiple)

    def cost_tick(self, per_population: float) -> str:
        costs = self.setting.costs
        return formatting.short(
            per_population * self.setting.counting.multiple, costs and costs.currency
        )

    def volume_tick(self, per_population: float) -> str:
        return formatting.short(per_population * self.setting.counting.multiple)

    @staticmethod
    def verb(number: Number, singular: str, plural: str) -> str:
        count = formatting.as_count(number)
        return singular if count.under_one or count.whole == 1 else plural

    def noun(self, number: Number, word: str) -> str:
        """`word` is the singular's key, such as "alert" or "is_event", or a plain English noun."""
        plural = word.replace("is_", "are_") + "s"
        return self.verb(number, self.words.get(word, word), self.words.get(plural, plural))

    def __call__(self, number: Number, word: str, bold: bool = False, between: str = "") -> Markup:
        """ "1 alert", "1,949 alerts", "no alerts"; `between` gives "50 more alerts"."""
        figure = formatting.count(number) if formatting.as_count(number) else "no"
        pattern = "<b>{}</b> {}" if bold else "{} {}"
        return Markup(pattern).format(figure, f"{between} {self.noun(number, word)}".lstrip())

    def are(self, number: Number, word: str, bold: bool = False) -> Markup:
        """ "950 are fraud", "1 is fraud", "none is fraud"."""
        if formatting.as_count(number):
            return self(number, word, bold)
        return Markup("<b>none</b> {}" if bold else "none {}").format(self.words[word])

    def trickle(self, number: Count) -> tuple[int, str, int] | None:
        """Under one case a period, as cases in a longer time."""
        counting = self.setting.counting
        if not number.under_one or counting.period is None:
            return None
        return over_a_longer_time(number.exact / counting.periods, counting.period)
