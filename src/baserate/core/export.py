"""audit.json, key by key. A field of a result is in the file only if it is named here.

Users' programs read these keys, so one that was released keeps its name and its meaning.
"""

import math
from collections.abc import Mapping
from datetime import date
from typing import Any

from baserate.core.calendar import Hole
from baserate.core.decision.backtest import PastPeriod
from baserate.core.decision.options import Option
from baserate.core.decision.outcome import Outcome
from baserate.core.decision.recommendation import Recommendation
from baserate.core.decision.saving import Saving
from baserate.core.decision.thresholds import MoreCapacity, Thresholds
from baserate.core.evidence.checked import Checked, Unscored
from baserate.core.evidence.design import SamplingDesign
from baserate.core.evidence.pending import LabelDelay
from baserate.core.evidence.tally import Dates, Rows, VersionChange, Versions
from baserate.core.findings.below_the_line import BelowTheLine
from baserate.core.findings.calibration import Band, Calibration
from baserate.core.findings.cascade import Cascade
from baserate.core.findings.change import Change, Reading
from baserate.core.findings.claims import CheckedClaim, NoDetector
from baserate.core.findings.comparison import Comparison
from baserate.core.findings.corrections import Corrections, SampleNeeded
from baserate.core.findings.detectors import Amounts, DetectorAudit, Intervals, RateIntervals
from baserate.core.findings.drift import Drift
from baserate.core.findings.entities import Entities, TimeToFirstAlert, WaitBand
from baserate.core.findings.fix import Fix
from baserate.core.findings.gaps import Gap
from baserate.core.findings.hindsight import EarlierEstimate
from baserate.core.findings.limits import LimitCheck
from baserate.core.findings.mix import Mix
from baserate.core.findings.net_benefit import NetBenefit
from baserate.core.findings.precision_recall import Cheapest
from baserate.core.findings.prices import Prices
from baserate.core.findings.provisional import EarlyWarning, Provisional, Ranges
from baserate.core.findings.queue import Queue, Workload
from baserate.core.findings.raising import Raising, Stricter
from baserate.core.findings.review import Review
from baserate.core.findings.rules import Added, Retirement, RuleAudit
from baserate.core.findings.score_shift import ShiftedSegment
from baserate.core.findings.segments import Segment
from baserate.core.findings.shares import Share
from baserate.core.findings.slices import Slice
from baserate.core.findings.sweep import SweepPoint
from baserate.core.findings.trend import TrendPoint
from baserate.core.findings.verdict import Verdict
from baserate.core.stats.rates import Counts, PartialCounts

FORMAT = 1

_AUDIT_KEYS = """
    format title as_of population only_alerts period base_rate capacity verdict recommendation drift
    versions design limits change settings_changed detectors entities below_the_line raising
    no_detector retire claims second_opinion fix sweep prices
    act_above review options thresholds comparisons rows checks dates corrections segments trend
    workload label_delay provisional early_warnings shifted_segments earlier_estimate version_gaps
    queue
"""
_KEYS: dict[type, str] = {
    Verdict: """
        diagnosis real missed range_leads accuracy_misleads share_real share_missed main_error
        meets_standard
    """,
    Share: "value interval bound",
    Recommendation: """
        kind reason name threshold cost saving miss_cost_range cost_of_reaching_target
        block_threshold thresholds grounds backtest flips_at_reported
    """,
    Saving: "estimate interval held_out",
    PastPeriod: "start complete saving alerts over_capacity",
    Queue: "order by_period highest_first_saving",
    NetBenefit: "threshold detector act_on_all",
    LimitCheck: "limit value met proven bound since",
    Drift: "figure since shape start until before after interval worse headline mix also",
    Mix: "column value share_before share_after parts",
    Versions: "audited since changes other other_share",
    Gap: "figure before after worse",
    VersionChange: "start version",
    SamplingDesign: "weighting strata misses_reported clustered_by event_entities design_effects",
    Change: """
        main_cause basis before after precision_moved sensitivity_fell moved log_odds mix by_mix
        new_cases
    """,
    Reading: "start precision base_rate sensitivity false_positive_rate",
    DetectorAudit: """
        name evidence threshold threshold_picked sensitivity false_positive_rate accuracy
        flag_rate precision negative_predictive_value f1 positive_likelihood_ratio
        negative_likelihood_ratio cost counts frequencies intervals bounds amounts
        indeterminate
        rules rules_add
        sensitivity_at_most second_stage_only roc_auc average_precision cheapest calibration
        net_benefit
    """,
    Counts: "true_positives false_positives false_negatives true_negatives",
    PartialCounts: "true_positives false_positives false_negatives true_negatives",
    Intervals: "sensitivity false_positive_rate precision roc_auc negative_predictive_value",
    RateIntervals: "sensitivity false_positive_rate precision",
    RuleAudit: """
        alerts real precision interval unique_alerts unique_real worth added_alerts added_real
        twins finding
    """,
    Retirement: """
        rules alerts_removed catches_lost alerts catches share_removed share_removed_interval
        catches_lost_interval amount_lost saving
    """,
    Added: "to alerts real interval shared_alerts shared_real model_alerts model_real",
    Amounts: "caught missed",
    Entities: """
        unit entities rows unknown counts precision sensitivity false_positive_rate base_rate
        intervals by_row time_to_first_alert amount_before_first_alert amount_never_flagged
        amount_from_first_alert
    """,
    Slice: "counts precision sensitivity false_positive_rate base_rate intervals",
    TimeToFirstAlert: "entities median_hours nine_in_ten_hours times_of_day bands",
    BelowTheLine: """
        from=start cases sampled found events interval share share_interval sensitivity_at_most
        sensitivity_interval
    """,
    Raising: "steps suggested",
    Stricter: """
        threshold alerts_removed share_removed catches_lost share_lost share_lost_interval
        amount_lost
    """,
    WaitBand: "hours entities",
    Cheapest: "threshold cost block_threshold",
    Calibration: "brier miscalibration discrimination uncertainty verdict bands out_of",
    Band: "low high mean_score cases events share interval lean judged",
    NoDetector: "accuracy cost",
    CheckedClaim: "name claimed actual finding",
    Cascade: "source name stages overlap with_overlap measured either measured_overlap",
    Outcome: "expected precision sensitivity false_positive_rate cost blocked false_blocks",
    Fix: """
        target_precision target_met precision_at_tenth precision_at_hundredth
        precision_ceiling false_positive_rate_needed base_rate_needed
        break_even_sensitivity
    """,
    SweepPoint: "base_rate precision",
    Prices: "currency false_alarm miss review by_amount false_block",
    Review: """
        alerts real real_predicted observed_precision interval consistent
        implied_false_positive_rate implied_base_rate
    """,
    Option: """
        kind name worked unworked_alerts cost_per_case meets_limits meets_target threshold
        rule assumed few_cases saving extra_cost block_threshold thresholds assured
        beats_simpler
    """,
    Thresholds: "about_as_cheap more_capacity one_more_analyst",
    MoreCapacity: "alerts extra_alerts extra_caught saving",
    Comparison: "name auc_difference p_value finding alerts caught rival_caught",
    Rows: """
        read no_score no_date pending outside_window unlabelled audited listed_ids
        unmatched_ids duplicates stray_dates indeterminate blocked_unlabelled
    """,
    Checked: """
        names holes labels_stopped labels_until unscored unflagged_values confidence_scores
        pooled_values blank_amounts negative_amounts exchange_rates
    """,
    Hole: "first last filled",
    Unscored: "cases events cleared",
    Dates: "newest mature_until first last",
    Corrections: "sample_base_rate restated weighted unlabelled sample_needed",
    SampleNeeded: "cases of share sensitivity",
    Segment: """
        counts precision sensitivity false_positive_rate base_rate intervals
        share_of_cases share_of_false_alarms share_of_misses differs too_few
    """,
    TrendPoint: """
        counts precision sensitivity false_positive_rate base_rate intervals start
        complete base_rate_interval alerts alerts_interval
    """,
    LabelDelay: "median_days mature_after_days wait_days stated_days corrected labels unmeasured",
    Provisional: """
        start first last complete alerts pace reviews over_capacity flag_rate score_shift
        score_shift_in_words precision sensitivity base_rate intervals late_misses labels_in
        no_estimate
    """,
    Ranges: "precision sensitivity base_rate",
    EarlyWarning: "figure first last value interval usual",
    ShiftedSegment: "column value score_shift score_shift_in_words flag_rate usual_flag_rate",
    EarlierEstimate: "start figure edition estimate interval outcome held",
    Workload: "periods over_capacity busiest",
}


def audit_json(audit: object) -> dict[str, Any]:
    return _entries(audit, _AUDIT_KEYS)


def _entries(result: object, keys: str) -> dict[str, Any]:
    """A key that Python reserves is written as key=field."""
    names = (key.split("=") for key in keys.split())
    return {name[0]: _value(getattr(result, name[-1])) for name in names}


def _value(value: Any) -> Any:
    if isinstance(value, float):
        # Only a threshold can be infinite, and JSON has no number for that.
        return str(value) if math.isinf(value) else float(value) + 0.0  # no -0.0
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return {key: _value(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return [_value(item) for item in value]
    return _entries(value, next(_KEYS[kind] for kind in type(value).mro() if kind in _KEYS))
