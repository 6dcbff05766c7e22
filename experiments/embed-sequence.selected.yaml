# Chosen on validation error by `sugar run --profile search`.
format: 1
selected:
- method: nn
  dataset: mnist-turning
  data_origin: stand-in
  valid_error: 59.5
  settings: {finetune_decay: 0.01, finetune_rate: 0.03}
- method: embednn-o/consecutive-frames
  dataset: mnist-turning
  data_origin: stand-in
  valid_error: 39.2
  settings: {finetune_rate: 0.012, pair_weight: 3}
- method: embednn-o/nearest-neighbours
  dataset: mnist-turning
  data_origin: stand-in
  valid_error: 46.2
  settings: {finetune_rate: 0.012, pair_weight: 1}
