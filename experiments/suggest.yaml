title: Choosing the rows to label

# docs/benchmarks.md has the protocol. Design with `--only part=develop`, and run
# `--only part=confirm` once, when nothing is left to choose.
datasets: [
  # develop
  bank-marketing, blood-transfusion, car, credit-approval, credit-g, first-order-theorem, ilpd,
  letter, magic, mfeat-zernike, mushroom, page-blocks, pendigits, segment, semeion, soybean,
  spambase, vehicle, vowel, yeast,
  # confirm
  banknote, cmc, eeg-eye-state, kr-vs-kp, mfeat-factors, online-shoppers, qsar-biodeg, sick,
  splice, wall-robot,
  mnist,
]
seeds: [0, 1]
settings: {labels_per_round: 20}
sweep: {labels: [20, 40, 60, 80, 100]}

per_dataset:
  # Reduced to about the size of a table, since each seed trains 27 models.
  mnist: {settings: {train_rows: 3000, valid_rows: 0}}

methods:
  # `sugar fit --answers` sets `chosen_labels` too.
  - method: sugar-blend
    variant: suggest
    settings: {labels_chosen_by: suggest, chosen_labels: true}
  - method: sugar-blend
    variant: random
    sweep: {labels: [20, 40, 60, 80, 100, 150]}
  - method: sugar-blend
    variant: margin
    settings: {labels_chosen_by: margin, chosen_labels: true}
    sweep: {labels: [40, 60, 80, 100]}  # its first 20 rows are those of `random`
  - method: sugar-blend
    variant: k-means
    settings: {labels_chosen_by: k-means, chosen_labels: true}

profiles:
  quick:
    datasets: [blood-transfusion, credit-approval, vehicle]
    seeds: [0]
    settings: {steps: 100}
    sweep: {labels: [20, 40]}
    methods:
      sugar-blend/margin: &skip {datasets: []}
      sugar-blend/k-means: *skip
