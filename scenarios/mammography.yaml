# Gerd Gigerenzer's teaching figures. They are round numbers for learning, not today's clinical ones.
title: Mammography screening
domain: medical
as_of: 2026-12-31
note: These are Gerd Gigerenzer’s round teaching figures, not current clinical ones.
words: {case: woman, condition: breast cancer}

population: 1,000
base_rate: 1%

detectors:
  - name: Mammogram
    sensitivity: 90%
    false_positive_rate: 9%

sweep: [0.1%, 1%, 10%]
