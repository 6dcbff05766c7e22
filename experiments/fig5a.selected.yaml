# Chosen on validation error by `sugar run --profile search`.
format: 1
selected:
- method: sugar/tuning
  dataset: mnist
  data_origin: original
  valid_error: 1.75
  settings: {finetune_rate: 0.3, l1: 0.0002}
