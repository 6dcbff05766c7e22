title: CatBoost and RealMLP on the thirty tables

# These need `pip install catboost==1.2.10 pytabkit==1.8.0`. They are slow, so they get one seed
# and one label count. `sugar plot tables` adds them to its report.
datasets: [
  # develop
  bank-marketing, blood-transfusion, car, credit-approval, credit-g, first-order-theorem, ilpd,
  letter, magic, mfeat-zernike, mushroom, page-blocks, pendigits, segment, semeion, soybean,
  spambase, vehicle, vowel, yeast,
  # confirm
  banknote, cmc, eeg-eye-state, kr-vs-kp, mfeat-factors, online-shoppers, qsar-biodeg, sick,
  splice, wall-robot,
]
seeds: [0]
sweep: {labels: [200]}

methods:
  - logistic
  - tables_extra.py:CatBoost
  - tables_extra.py:RealMLP

profiles:
  quick:
    datasets: [blood-transfusion, credit-approval, vehicle]
    sweep: {labels: [50]}

table: {rows: [dataset, labels], columns: method, baseline: logistic}
