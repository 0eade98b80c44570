"""The keys of a scenario file, as pydantic models.

Every key is optional here, and `required` names those that are not. A section with a mistake in it
can then still be built, and the checks that span keys can judge the rest in the same run.
"""

from collections.abc import Callable
from inspect import signature
from typing import Annotated, Any, ClassVar, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator

from baserate.core.inputs import (
    MAX_RULES,
    Contents,
    Domain,
    Period,
    QueueOrder,
    TrendPeriod,
    Unit,
    Unlabelled,
    UnscoredAs,
)
from baserate.scenario import fields as kind
from baserate.scenario.fields import Choice, Several
from baserate.scenario.parsers import parse_choice, parse_currency
from baserate.values.dates import Order
from baserate.values.numbers import Mark

MAX_DETECTORS = 20
MAX_OPERATING_POINTS = 50
MAX_SWEEP = 50
MAX_SEGMENTS = 20
MAX_LISTS = 20

T = TypeVar("T")

Duplicates = Literal["last"]
Paper = Literal["A4", "Letter"]
When = Literal["always", "changed", "breach"]
Sections = Annotated[tuple[Choice[Contents], ...], Several(separator="[,;]")]
OpenRates = Annotated[tuple[kind.OpenRate, ...], Several(MAX_SWEEP, ", |;")]
Noun = Annotated[tuple[kind.Line, ...], Several(limit=2)]


def key(description: str, alias: str | None = None) -> Any:
    return Field(None, description=description, alias=alias)


class Keys(BaseModel):
    # Deferred, so that a section's validator is built once, as part of the file's.
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)
    required: ClassVar[tuple[str, ...]] = ()

    def fill(self, inputs: Callable[..., T], **resolved: object) -> T:
        """A class of `core.inputs`, by field name. What is not given keeps its default."""
        given = dict(self) | resolved
        names = signature(inputs).parameters
        return inputs(**{name: given[name] for name in names if given.get(name) is not None})


class RateKeys(Keys):
    sensitivity: kind.Stated | None = key("The share of real events that are flagged.")
    recall: kind.Stated | None = key("Another name for sensitivity.")
    false_positive_rate: kind.Stated | None = key("The share of non-events that are flagged.")
    specificity: kind.Stated | None = key("The share of non-events that are cleared.")
    precision: kind.Stated | None = key("The share of alerts that are real, at base_rate.")


class OperatingPointKeys(RateKeys):
    name: kind.Line | None = key("What the report calls this setting.")


class CountKeys(Keys):
    required = ("true_positives", "false_positives")
    true_positives: kind.Count | None = key("Events that were flagged.")
    false_positives: kind.Count | None = key("Non-events that were flagged.")
    false_negatives: kind.Count | None = key("Events that were missed.")
    true_negatives: kind.Count | None = key("Non-events that were cleared.")


class DetectorKeys(RateKeys):
    name: kind.Line | None = key("What the report calls this detector.")
    counts: CountKeys | None = key("The four outcomes on a test set, or those that are known.")
    score: kind.Verbatim | None = key("The column of scores.")
    threshold: kind.Thresholds | None = key(
        "A case is flagged at this score or a riskier one. With threshold_by, one for each value."
    )
    threshold_by: kind.Verbatim | None = key(
        "A column whose values have, or might have, their own threshold."
    )
    block_threshold: kind.Threshold | None = key("From this score, a case is blocked unreviewed.")
    blocked: kind.Labels | None = key("The values of the flag column that mean a case was blocked.")
    lower_is_riskier: kind.Switch | None = key("Whether low scores are the risky ones.")
    flag: kind.Verbatim | None = key("The column that says which cases were flagged.")
    flagged: kind.Labels | None = key("The values of the flag column that mean an alert.")
    unflagged: kind.Labels | None = key("Values of the flag column known to mean no alert.")
    indeterminate: kind.Labels | None = key("Values of the flag column that are no clear result.")
    rules: Annotated[tuple[kind.Verbatim, ...], Several(MAX_RULES)] | None = key(
        "The 0/1 columns of a set of rules: a list, or a pattern such as R*."
    )
    rule: kind.Verbatim | None = key("The column that names the rules that fired.")
    operating_points: (
        Annotated[tuple[OperatingPointKeys, ...], Several(MAX_OPERATING_POINTS)] | None
    ) = key("Other settings of this detector, each with its rates.")


class ClaimKeys(Keys):
    accuracy: kind.Stated | None = key("The claimed share of all cases judged rightly.")
    precision: kind.Stated | None = key("The claimed share of alerts that are real.")
    sensitivity: kind.Stated | None = key("The claimed share of events that are flagged.")
    recall: kind.Stated | None = key("Another name for sensitivity.")
    specificity: kind.Stated | None = key("The claimed share of non-events that are cleared.")
    npv: kind.Stated | None = key("The claimed share of all-clears that are right.")
    roc_auc: kind.Stated | None = key("The claimed area under the ROC curve.")


class CostKeys(Keys):
    required = ("false_alarm", "miss")
    false_alarm: kind.Cost | None = key("The cost of one false alarm.")
    false_block: kind.Cost | None = key("The cost of blocking one non-event.")
    miss: kind.MissCost | None = key("The cost of one miss, or amount to use data.amount.")
    miss_fee: kind.Cost | None = key("Added to each missed amount, with miss: amount.")
    review: kind.Cost | None = key("Paid on every alert that is reviewed, real or not.")
    currency: kind.Currency | None = key("An ISO code, such as USD.")


class SecondOpinionKeys(RateKeys):
    overlap: kind.Rate | None = key("The share of false alarms that the second stage repeats.")
    detector: kind.Line | None = key("The name of the detector that gives the second opinion.")


class ReviewedKeys(Keys):
    required = ("alerts", "real")
    alerts: kind.PositiveCount | None = key("How many alerts were reviewed.")
    real: kind.Count | None = key("How many of them were real.")


class LimitKeys(Keys):
    min_precision: kind.Rate | None = key("The least share of alerts that must be real.")
    min_sensitivity: kind.Rate | None = key("The least share of events that must be caught.")
    max_false_positive_rate: kind.Rate | None = key("The most non-events that may be flagged.")
    min_specificity: kind.Rate | None = key("The least share of non-events that must be cleared.")
    max_data_age: kind.Days | None = key("How old the newest data may be.")


class PositivesKeys(Keys):
    required = ("path",)
    path: kind.Verbatim | None = key("The file of ids known to be positive.")
    id: kind.Verbatim | None = key("Its column of ids; data.id by default.")
    date: kind.Verbatim | None = key("Its column of the dates on which each was reported.")
    where: kind.Where | None = key("The values that its rows must hold, by column.")


class SampleKeys(Keys):
    required = ("path", "cases")
    path: kind.Verbatim | None = key("The file that holds the sample, with the data's columns.")
    cases: kind.PositiveCount | None = key("How many cases the sample was drawn from.")


class ExchangeKeys(Keys):
    required = ("rates",)
    column: kind.Verbatim | None = key("The column of currencies, unless amounts carry a sign.")
    rates: kind.ExchangeRates | None = key("What one unit of each is worth in costs.currency.")


class WindowKeys(Keys):
    start: kind.Date | None = key("The first day audited.", alias="from")
    end: kind.Date | None = key("The last day audited.", alias="to")


def _window(value: object) -> object:
    if isinstance(value, str):
        try:
            return parse_choice(value, ("all", "latest"))
        except ValueError as error:
            raise ValueError(f"{error} For dates, write {{from: DATE, to: DATE}}.") from None
    return WindowKeys.model_validate(value)


def _currency(value: object) -> object:
    return parse_currency(value) if isinstance(value, str) else ExchangeKeys.model_validate(value)


def _positives(value: object) -> object:
    return {"path": value} if isinstance(value, str) else value


_Window = Literal["all", "latest"] | WindowKeys
Window = Annotated[_Window, PlainValidator(_window, json_schema_input_type=_Window)]
CurrencyOrRates = Annotated[
    str | ExchangeKeys, PlainValidator(_currency, json_schema_input_type=str | ExchangeKeys)
]
Positives = Annotated[
    PositivesKeys, BeforeValidator(_positives, json_schema_input_type=str | PositivesKeys)
]


class DataKeys(Keys):
    path: kind.Verbatim | None = key("A file, folder or glob, relative to the scenario file.")
    query: kind.Query | None = key("One SELECT, in place of path.")
    database: kind.Database | None = key("NAME, whose URL is in BASERATE_DATABASE_NAME.")
    timeout: kind.Seconds | None = key("How long the query may take; an hour by default.")
    where: kind.Where | None = key("The values that rows must hold, by column.")
    label: kind.Verbatim | None = key("The column that says what each case really was.")
    positive: kind.Labels | None = key("The labels that mean an event.")
    negative: kind.Labels | None = key("The labels that mean a non-event.")
    unlabelled: Choice[Unlabelled] | None = key("What a blank label means.")
    unscored: Choice[UnscoredAs] | None = key("What a blank score means.")
    only_alerts: kind.Switch | None = key("Whether the data holds the alerts and no other case.")
    below_the_line: SampleKeys | None = key("A random sample of cases just short of an alert.")
    id: kind.Verbatim | None = key("The column of case ids.")
    duplicates: Choice[Duplicates] | None = key(
        "Which to keep of rows that share an id and differ."
    )
    entity: kind.Verbatim | None = key("The column of cards, patients or senders that cases share.")
    unit: Choice[Unit] | None = key("What the audit counts: rows or entities.")
    version: kind.Verbatim | None = key("The column that says which model version scored a case.")
    sampled_by: kind.SampledBy | None = key(
        "Score edges, or a column, within which the labelled cases are a random sample."
    )
    positives: Annotated[tuple[Positives, ...], Several(MAX_LISTS)] | None = key(
        "Files of ids known to be positive."
    )
    count: kind.Verbatim | None = key("The column of how many cases a row stands for.")
    weight: kind.Verbatim | None = key("The column of weights: 1 / the chance of being sampled.")
    amount: kind.Verbatim | None = key("The column of amounts per case.")
    currency: CurrencyOrRates | None = key("The amounts' currency, or {column, rates}.")
    time: kind.Verbatim | None = key("The column of dates.")
    trend: Choice[TrendPeriod] | None = key("The step of the trend.")
    window: Window | None = key("The cases behind the headline: all, latest or {from, to}.")
    misses_reported: kind.Rate | None = key("The share of misses that someone reports.")
    labels_mature_after: kind.Days | None = key("How long a label takes to arrive.")
    segments: Annotated[tuple[kind.Verbatim, ...], Several(MAX_SEGMENTS)] | None = key(
        "The columns to break the figures down by."
    )
    sheet: kind.Verbatim | None = key("The sheet of a workbook.")
    encoding: kind.Encoding | None = key("The encoding of a text file.")
    decimal: Choice[Mark] | None = key("The data's decimal mark.")
    date_order: Choice[Order] | None = key("Day or month first.")


class WordKeys(Keys):
    case: Noun | None = key("What is checked: transaction, or [person, people].")
    cases: kind.Line | None = key("The plural of case.")
    entity: Noun | None = key("What data.entity names: card, or [person, people].")
    entities: kind.Line | None = key("The plural of entity.")
    event: Noun | None = key("What is looked for, as in one fraud.")
    events: kind.Line | None = key("The plural of event.")
    non_event: Noun | None = key("A case that is no event.")
    non_events: kind.Line | None = key("The plural of non_event.")
    alert: Noun | None = key("A flagged case.")
    alerts: kind.Line | None = key("The plural of alert.")
    false_alarm: Noun | None = key("A flagged non-event.")
    false_alarms: kind.Line | None = key("The plural of false_alarm.")
    detector: Noun | None = key("What does the flagging.")
    detectors: kind.Line | None = key("The plural of detector.")
    is_event: Noun | None = key("Said of one event: is fraud.")
    are_events: kind.Line | None = key("Said of several: are fraud.")
    is_non_event: Noun | None = key("Said of one non-event: is legitimate.")
    are_non_events: kind.Line | None = key("Said of several: are legitimate.")
    condition: kind.Line | None = key("What is looked for, in general: fraud.")
    review: kind.Line | None = key("What happens to an alert.")
    team: kind.Line | None = key("Who works the alerts.")


class EmailKeys(Keys):
    to: kind.Addresses | None = key("Who gets the report.")
    cc: kind.Addresses | None = key("Who gets a copy.")
    bcc: kind.Addresses | None = key("Who gets a hidden copy.")
    when: Choice[When] | None = key("Which editions are sent.")
    site: kind.Site | None = key("The web address at which the output folder is published.")


class ScenarioKeys(Keys):
    required = ("detectors",)
    title: kind.Line | None = key("The report's title; from the file's name by default.")
    domain: Choice[Domain] | None = key("Picks the report's nouns.")
    words: WordKeys | None = key("Nouns that replace the domain's.")
    population: kind.PositiveCount | None = key("Cases per period.")
    period: Choice[Period] | None = key("What population is counted over.")
    base_rate: kind.OpenRate | None = key("The share of cases that are events.")
    claims: ClaimKeys | None = key("Stated figures, each checked at the digits it is typed to.")
    detectors: Annotated[tuple[DetectorKeys, ...], Several(MAX_DETECTORS)] | None = key(
        "The first is audited; the others are compared with it."
    )
    data: DataKeys | None = key("Scored cases, from a file.")
    costs: CostKeys | None = key("What each kind of mistake costs.")
    capacity: kind.Capacity | None = key("Alerts the team can work per period.")
    analysts: kind.Capacity | None = key("How many people that capacity takes.")
    queue: Choice[QueueOrder] | None = key("The order of work.")
    risk_thresholds: OpenRates | None = key("The risks at which to work out the net benefit.")
    target_precision: kind.OpenRate | None = key("The share of alerts that should be real.")
    sweep: OpenRates | None = key("Base rates to try.")
    second_opinion: SecondOpinionKeys | None = key("A second stage that checks each alert.")
    reviewed: ReviewedKeys | None = key("What the review team found.")
    limits: LimitKeys | None = key("Bounds whose breach is shown, and gives exit status 3.")
    as_of: kind.Date | None = key("The date the figures describe.")
    email: EmailKeys | None = key("Who `baserate send` writes to.")
    sections: Sections | None = key("What follows page one: all, brief, or a list of sections.")
    paper: Choice[Paper] | None = key("The PDF's page size.")
    accent: kind.Colour | None = key("A hex colour in quotes, or a CSS colour name.")
    logo: kind.Verbatim | None = key("A PNG, JPEG or SVG file, relative to the scenario file.")
    owner: kind.Line | None = key("Who answers for the report.")
    note: kind.Note | None = key("A remark to print in the report.")
