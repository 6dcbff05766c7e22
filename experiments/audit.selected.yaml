# Chosen on validation error by `sugar run --profile search`.
format: 1
selected:
- method: sugar/as-printed
  dataset: mnist
  data_origin: original
  valid_error: 11.48
  settings: {l1: 0.0003}
- method: ae/as-printed
  dataset: mnist
  data_origin: original
  valid_error: 11.22
  settings: {weight_decay: 0.03}
- method: sugar/full
  dataset: mnist
  data_origin: original
  valid_error: 8.17
  settings: {finetune_rate: 2, l1: 0.003, pretrain_rate: 0.003}
- method: ae/tuned-ae
  dataset: mnist
  data_origin: original
  valid_error: 7.84
  settings: {finetune_rate: 2, pretrain_rate: 0.02, weight_decay: 0.1}
