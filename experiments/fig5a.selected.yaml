# Chosen on validation error by `sugar run --profile search`.
format: 1
selected:
- method: sugar/tuning
  dataset: mnist
  data_origin: original
  valid_error: 1.75
  settings: {finetune_rate: 0.3, l1: 0.0002}
- method: ae
  dataset: mnist
  data_origin: original
  valid_error: 1.68
  settings: {finetune_rate: 0.3, weight_decay: 0.01}
- method: nnet
  dataset: mnist
  data_origin: original
  valid_error: 1.77
  settings: {finetune_decay: 1.0e-05, finetune_rate: 0.3}
