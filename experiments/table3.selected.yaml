# Chosen on validation error by `sugar run --profile search`.
format: 1
selected:
- method: saa-3
  dataset: rectangles
  data_origin: original
  valid_error: 2.0
  settings: {finetune_rate: 0.03, pretrain_rate: 0.01, weight_decay: 0.003}
- method: sugar-3
  dataset: rectangles
  data_origin: original
  valid_error: 0.5
  settings: {finetune_rate: 0.1, l1: 0.003, pretrain_rate: 0.1}
- method: saa-3
  dataset: convex
  data_origin: original
  valid_error: 15.6
  settings: {finetune_rate: 0.03, pretrain_rate: 0.01, weight_decay: 0.003}
- method: sugar-3
  dataset: convex
  data_origin: original
  valid_error: 15.1
  settings: {finetune_rate: 0.03, l1: 0.001, pretrain_rate: 0.1}
- method: saa-3
  dataset: mnist-basic
  data_origin: rebuilt
  valid_error: 2.85
  settings: {finetune_rate: 0.3, pretrain_rate: 0.1, weight_decay: 0.003}
- method: sugar-3
  dataset: mnist-basic
  data_origin: rebuilt
  valid_error: 2.55
  settings: {finetune_rate: 0.3, l1: 0.001, pretrain_rate: 0.1}
- method: saa-3
  dataset: mnist-rot
  data_origin: rebuilt
  valid_error: 8.95
  settings: {finetune_rate: 0.3, pretrain_rate: 0.1, weight_decay: 0.003}
