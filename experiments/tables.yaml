title: Thirty UCI tables, with few labels

# docs/benchmarks.md has the protocol. Design and tune with `--only part=develop`, and run
# `--only part=confirm` once, when nothing is left to choose.
datasets: [
  # develop
  bank-marketing, blood-transfusion, car, credit-approval, credit-g, first-order-theorem, ilpd,
  letter, magic, mfeat-zernike, mushroom, page-blocks, pendigits, segment, semeion, soybean,
  spambase, vehicle, vowel, yeast,
  # confirm
  banknote, cmc, eeg-eye-state, kr-vs-kp, mfeat-factors, online-shoppers, qsar-biodeg, sick,
  splice, wall-robot,
]
seeds: [0, 1, 2, 3, 4]
sweep: {labels: [20, 50, 200, 1000]}

per_dataset:
  banknote: &under-1000-training-rows {sweep: {labels: [20, 50, 200]}}
  blood-transfusion: *under-1000-training-rows
  credit-approval: *under-1000-training-rows
  credit-g: *under-1000-training-rows
  ilpd: *under-1000-training-rows
  qsar-biodeg: *under-1000-training-rows
  soybean: *under-1000-training-rows
  vehicle: *under-1000-training-rows
  vowel: *under-1000-training-rows

# The peers' defaults are the settings that benchmarks/table_peers.py chose. The methods that
# `sugar fit` offers choose their settings as they do there.
methods:
  - majority
  - logistic
  - random-forest
  - extra-trees
  - gradient-boosting
  - svm-calibrated
  - label-spreading
  - self-training
  - sugar-auto
  - embednn-o
  - sugar-plus
  - {method: sugar-plus, variant: labels-only, settings: {labels_only: true}}
  - sugar-blend
  - {method: sugar-blend, variant: labels-only, seeds: [0, 1], settings: {labels_only: true}}

profiles:
  quick:
    datasets: [blood-transfusion, credit-approval, vehicle]
    seeds: [0]
    sweep: {labels: [50]}
