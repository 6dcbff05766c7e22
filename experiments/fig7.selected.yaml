# Chosen on validation error by `sugar run --profile search`.
format: 1
selected:
- method: dae/tuning
  dataset: mnist
  data_origin: original
  valid_error: 5.15
  settings: {pretrain_rate: 0.0003}
- method: cae/tuning
  dataset: mnist
  data_origin: original
  valid_error: 5.07
  settings: {pretrain_rate: 0.0003}
- method: sugar-dae/tuning
  dataset: mnist
  data_origin: original
  valid_error: 4.55
  settings: {l1: 0.003, pretrain_rate: 0.03}
- method: sugar-cae/tuning
  dataset: mnist
  data_origin: original
  valid_error: 4.72
  settings: {l1: 0.003, pretrain_rate: 0.03}
