{% autoescape false %}
{#- Names match whatever their spacing. YAML refuses some characters unless they are escaped. #}
{%- macro typed(text) %}{% set line = text.split()|join(" ") %}{{ line|quoted if line.isprintable() else line|tojson }}{% endmacro %}
{%- macro names(items) %}[{% for item in items %}{{ typed(item) }}{{ ", " if not loop.last }}{% endfor %}]{% endmacro -%}
# Proposed from the file's columns. Confirm each line, then run `baserate build`.
# The report's address and history follow this file's name, so keep any month out of it.
# Columns: {{ names(proposal.columns[:60]) }}
% if proposal.doubled
# Several columns are named {{ names(proposal.doubled) }}. Rename them in the file to use them.
% endif
title: {{ typed(title) }}
domain: {{ proposal.domain }}   # picks the nouns: generic, fraud, aml, medical, spam, security, defect, churn or moderation
% if proposal.common_events
# base_rate: ...   # needed: {{ (proposal.common_events * 100)|round|int }}% of its cases are events. If this is a test set, say how common they really are
% endif
{# A line statement swallows the blank lines after it. #}
data:
  path: {{ path|quoted }}   # put * for the part of the name that changes, to take in new files
% if proposal.label
  label: {{ typed(proposal.label) }}   # what each case turned out to be
% else
  # label: ...   # needed: the column that says what each case turned out to be, unless `positives` lists the events
% endif
% if proposal.label_values
  # positive: ...   # needed: which of {{ names(proposal.label_values) }} is the event
% endif
% if proposal.label_values|length > 2
  # negative: ...   # needed: which of them mean no event; any others, such as open cases, count as blank
% endif
% if proposal.only_alerts
  only_alerts: true   # every row is an alert, so misses are unknown; delete this if unflagged cases are there too
% endif
% if proposal.has_blank_labels
  # unlabelled: ...   # needed: a blank label is negative (nobody complained), sampled or unknown
% endif
% set proposed = {
  "count": "each row stands for this many cases",
  "weight": "each row was sampled with probability 1/weight",
  "id": "a case that is exported twice counts once",
  "entity": "rows that share it are related, which widens the ranges",
  "version": "the headline is about the newest version of the detector",
}
% for key, why in proposed.items() if proposal[key]
  {{ key }}: {{ typed(proposal[key]) }}   # {{ why }}
% endfor
% if proposal.entity and not proposal.weight
  # unit: entity   # count each {{ typed(proposal.entity) }} once, in place of its rows
% endif
% if proposal.id
  # positives: {path: "../data/{{ "chargebacks" if proposal.domain == "fraud" else "confirmed" }}*.csv", id: {{ typed(proposal.id) }}}   # a list of events confirmed later
% endif
% if proposal.amount
  amount: {{ typed(proposal.amount) }}
% endif
% if proposal.time
  time: {{ typed(proposal.time) }}
  trend: month
  # labels_mature_after: 60 days   # if labels arrive late
  # window: latest   # headline the last complete month, not all of them
% endif
% if proposal.segments
  segments: {{ names(proposal.segments[:4]) }}
% endif
{# A line statement swallows the blank lines after it. #}
detectors:
% set rules = "rule: " ~ typed(proposal.rule) if proposal.rule else "rules: " ~ names(proposal.rules) if proposal.rules else ""
% if rules and not (proposal.scores or proposal.flag)
  - name: Rules
    {{ rules }}   # a case is flagged if any rule fired
% else
  - name: {{ typed(proposal.scores[0] if proposal.scores else proposal.flag or "Detector") }}
% if proposal.scores
    score: {{ typed(proposal.scores[0]) }}
    # lower_is_riskier: true   # if a low score means high risk
% elif not (proposal.flag or proposal.only_alerts)
    # score: ...   # needed: the column with the detector's score, or `flag` with its decision, or `rules` with a 0/1 column for each rule
% endif
% if proposal.flag
    flag: {{ typed(proposal.flag) }}   # what the detector actually did
% if proposal.flag_values
    # flagged: ...   # needed: which of {{ names(proposal.flag_values) }} are alerts
% if proposal.flag_values|length > 2
    # indeterminate: ...   # any of them that are no clear result
% endif
% endif
% elif not proposal.only_alerts
    # threshold: ...   # needed: the score at which a case is flagged, unless costs are to pick it
% endif
% if rules
  # - {name: Rules, {{ rules }}}   # to see what they add; put them first to ask which to retire
% endif
% endif
% for score in proposal.scores[1:4]
  # - {name: {{ typed(score) }}, score: {{ typed(score) }}}   # a rival to compare
% endfor
{# Likewise. #}
# costs: {false_alarm: 5, miss: {{ "amount" if proposal.amount else 200 }}, currency: {{ proposal.currency or "USD" }}}
# limits: {min_precision: 40%{{ ", max_data_age: 35 days" if proposal.time }}}   # a breach shows on page one and gives exit status 3
# email: {to: [risk@example.com]}
{% endautoescape %}
