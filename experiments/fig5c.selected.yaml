# Chosen on validation error by `sugar run --profile search`.
format: 1
selected:
- method: ae
  dataset: mnist
  data_origin: original
  valid_error: 8.28
  settings: {weight_decay: 0.1}
