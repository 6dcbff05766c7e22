# Chosen on validation error by `sugar run --profile search`.
format: 1
selected:
- method: sugar/tuning
  dataset: mnist
  data_origin: original
  valid_error: 8.17
  settings: {finetune_rate: 2, l1: 0.003, pretrain_rate: 0.003}
- method: ae/tuning
  dataset: mnist
  data_origin: original
  valid_error: 7.84
  settings: {finetune_rate: 2, pretrain_rate: 0.02, weight_decay: 0.1}
