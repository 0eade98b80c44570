# Two systems on one test set. The counts are made up.
title: "The accuracy trap: System B against System A"
domain: fraud
as_of: 2026-12-31
note: The counts are made up.

detectors:
  - name: System B
    counts: {true_positives: 84, false_negatives: 36, false_positives: 210, true_negatives: 9670}
  - name: System A
    counts: {true_positives: 0, false_negatives: 120, false_positives: 0, true_negatives: 9880}
