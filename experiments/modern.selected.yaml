# Chosen on validation error by `sugar run --profile search`.
format: 1
selected:
- method: supervised/short
  dataset: mnist
  data_origin: original
  valid_error: 23.0
  settings: {hidden_noise: 0.15, input_noise: 0.6}
- method: pseudo-label/short
  dataset: mnist
  data_origin: original
  valid_error: 7.2
  settings: {hidden_noise: 0.6, threshold: 0.0, unlabelled_weight: 1}
- method: mean-teacher/short
  dataset: mnist
  data_origin: original
  valid_error: 14.0
  settings: {hidden_noise: 0.15, unlabelled_weight: 30}
- method: vat/short
  dataset: mnist
  data_origin: original
  valid_error: 8.2
  settings: {hidden_noise: 0.5, joint_batch: true, radius: 3}
- method: ladder/short
  dataset: mnist
  data_origin: original
  valid_error: 9.3
  settings:
    denoising_weights: [3000, 30, 0.3]
    rate: 0.005
- method: sugar-3/short
  dataset: mnist
  data_origin: original
  valid_error: 19.7
  settings: {finetune_rate: 0.1, pretrain_rate: 0.01}
- method: embednn-o/short
  dataset: mnist
  data_origin: original
  valid_error: 14.7
  settings: {margin: 3, pair_weight: 4}
- method: sugar-plus/short
  dataset: mnist
  data_origin: original
  valid_error: 0.8
  settings: {rate: 0.006, warp: 0.1}
