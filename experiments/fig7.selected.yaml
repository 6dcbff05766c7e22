# Chosen on validation error by `sugar run --profile search`.
format: 1
selected:
- method: dae/tuning
  dataset: mnist
  data_origin: original
  valid_error: 4.73
  settings: {pretrain_rate: 0.006, weight_decay: 0.1}
- method: cae/tuning
  dataset: mnist
  data_origin: original
  valid_error: 4.72
  settings: {pretrain_rate: 0.002, weight_decay: 0.1}
- method: sugar-dae/tuning
  dataset: mnist
  data_origin: original
  valid_error: 4.55
  settings: {l1: 0.003, pretrain_rate: 0.03}
- method: sugar-cae/tuning
  dataset: mnist
  data_origin: original
  valid_error: 4.48
  settings: {l1: 0.003, pretrain_rate: 0.01}
