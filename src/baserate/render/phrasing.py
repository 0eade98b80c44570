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
        """A price, to the cent."""
        return formatting.money(amount, self._currency)

    def roughly(self, amount: float) -> str:
        """A sum that was worked out, and so has no use for cents unless it is small."""
        return formatting.money(amount, self._currency, cents_below=10)

    def cost(self, per_population: float) -> str:
        """The size of a cost or saving in the audit's population, as one in the report's."""
        return self.roughly(abs(per_population) * self.setting.counting.multiple)

    def money_tick(self, amount: float) -> str:
        return formatting.short(amount, self._currency)

    @property
    def _currency(self) -> str | None:
        return self.setting.costs.currency if self.setting.costs else None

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
