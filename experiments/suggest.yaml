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
]
seeds: [0, 1]
settings: {labels_per_round: 20}
sweep: {labels: [20, 40, 60, 80, 100]}

methods:
  - method: sugar-blend
    variant: suggest
    settings: {labels_chosen_by: suggest}
  - method: sugar-blend
    variant: random
    sweep: {labels: [20, 40, 60, 80, 100, 140]}

profiles:
  quick:
    datasets: [blood-transfusion, credit-approval, vehicle]
    seeds: [0]
    settings: {steps: 100}
    sweep: {labels: [20, 40]}
