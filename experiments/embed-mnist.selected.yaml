# Chosen on validation error by `sugar run --profile search`.
format: 1
selected:
- method: nn
  dataset: mnist
  at: {labels: 100}
  data_origin: original
  valid_error: 24.7
  settings: {finetune_rate: 0.03, widths: 100}
- method: nn
  dataset: mnist
  at: {labels: 600}
  data_origin: original
  valid_error: 11.1
  settings: {finetune_rate: 0.1, widths: 100}
- method: nn
  dataset: mnist
  at: {labels: 1000}
  data_origin: original
  valid_error: 8.7
  settings: {finetune_rate: 0.1, widths: 100}
- method: nn
  dataset: mnist
  at: {labels: 3000}
  data_origin: original
  valid_error: 4.0
  settings: {finetune_rate: 0.1, widths: 100}
- method: embednn-o
  dataset: mnist
  at: {labels: 100}
  data_origin: original
  valid_error: 13.1
  settings: {pair_weight: 2, widths: 100}
- method: embednn-o
  dataset: mnist
  at: {labels: 600}
  data_origin: original
  valid_error: 4.8
  settings: {pair_weight: 2, widths: 200}
- method: embednn-o
  dataset: mnist
  at: {labels: 1000}
  data_origin: original
  valid_error: 4.2
  settings: {pair_weight: 1, widths: 200}
- method: embednn-o
  dataset: mnist
  at: {labels: 3000}
  data_origin: original
  valid_error: 2.6
  settings: {pair_weight: 0.5, widths: 200}
- method: embednn-i
  dataset: mnist
  at: {labels: 100}
  data_origin: original
  valid_error: 13.2
  settings: {pair_weight: 1, widths: 100}
- method: embednn-i
  dataset: mnist
  at: {labels: 600}
  data_origin: original
  valid_error: 5.7
  settings: {pair_weight: 1, widths: 200}
- method: embednn-i
  dataset: mnist
  at: {labels: 1000}
  data_origin: original
  valid_error: 5.7
  settings: {pair_weight: 1, widths: 200}
- method: embednn-i
  dataset: mnist
  at: {labels: 3000}
  data_origin: original
  valid_error: 3.8
  settings: {pair_weight: 0.3, widths: 200}
- method: embednn-a
  dataset: mnist
  at: {labels: 100}
  data_origin: original
  valid_error: 12.8
  settings: {pair_weight: 10, widths: 100}
- method: embednn-a
  dataset: mnist
  at: {labels: 600}
  data_origin: original
  valid_error: 5.8
  settings: {pair_weight: 10, widths: 200}
- method: embednn-a
  dataset: mnist
  at: {labels: 1000}
  data_origin: original
  valid_error: 4.9
  settings: {pair_weight: 10, widths: 200}
- method: embednn-a
  dataset: mnist
  at: {labels: 3000}
  data_origin: original
  valid_error: 3.0
  settings: {pair_weight: 3, widths: 200}
- method: embednn-o/margin-squared
  dataset: mnist
  data_origin: original
  valid_error: 5.7
  settings: {margin: 8, pair_weight: 2}
- method: embednn-o/heat-kernel
  dataset: mnist
  data_origin: original
  valid_error: 6.4
  settings: {margin: 3, pair_weight: 2}
- method: embednn-o/eigenmaps
  dataset: mnist
  data_origin: original
  valid_error: 7.5
  settings: {margin: 3, pair_weight: 1}
- method: embednn-o/mds
  dataset: mnist
  data_origin: original
  valid_error: 11.6
  settings: {margin: 2, pair_weight: 0.1}
- method: svm
  dataset: mnist
  at: {labels: 100}
  data_origin: original
  valid_error: 23.1
  settings: {c: 30, gamma: 0.005}
- method: svm
  dataset: mnist
  at: {labels: 600}
  data_origin: original
  valid_error: 7.6
  settings: {c: 3, gamma: 0.015}
- method: svm
  dataset: mnist
  at: {labels: 1000}
  data_origin: original
  valid_error: 6.3
  settings: {c: 30, gamma: 0.015}
- method: svm
  dataset: mnist
  at: {labels: 3000}
  data_origin: original
  valid_error: 3.2
  settings: {c: 3, gamma: 0.015}
- method: tsvm
  dataset: mnist
  at: {labels: 100}
  data_origin: original
  valid_error: 15.4
  settings: {c: 100, unlabelled_weight: 1}
- method: tsvm
  dataset: mnist
  at: {labels: 600}
  data_origin: original
  valid_error: 5.9
  settings: {c: 20, unlabelled_weight: 0.1}
- method: tsvm
  dataset: mnist
  at: {labels: 1000}
  data_origin: original
  valid_error: 4.9
  settings: {c: 20, unlabelled_weight: 0.1}
- method: tsvm
  dataset: mnist
  at: {labels: 3000}
  data_origin: original
  valid_error: 2.8
  settings: {c: 3, unlabelled_weight: 0.1}
- method: rbm-linear
  dataset: mnist
  at: {labels: 100}
  data_origin: original
  valid_error: 21.3
  settings: {c: 30, pretrain_rate: 0.02}
- method: rbm-linear
  dataset: mnist
  at: {labels: 600}
  data_origin: original
  valid_error: 10.2
  settings: {c: 30, pretrain_rate: 0.1}
- method: rbm-linear
  dataset: mnist
  at: {labels: 1000}
  data_origin: original
  valid_error: 8.8
  settings: {c: 0.3, pretrain_rate: 0.02}
- method: rbm-linear
  dataset: mnist
  at: {labels: 3000}
  data_origin: original
  valid_error: 6.2
  settings: {c: 0.3, pretrain_rate: 0.1}
- method: sesm
  dataset: mnist
  at: {labels: 100}
  data_origin: original
  valid_error: 22.3
  settings: {c: 3, pretrain_rate: 0.01}
- method: sesm
  dataset: mnist
  at: {labels: 600}
  data_origin: original
  valid_error: 11.5
  settings: {c: 0.3, pretrain_rate: 0.01}
- method: sesm
  dataset: mnist
  at: {labels: 1000}
  data_origin: original
  valid_error: 8.9
  settings: {c: 3, pretrain_rate: 0.01}
- method: sesm
  dataset: mnist
  at: {labels: 3000}
  data_origin: original
  valid_error: 6.8
  settings: {c: 0.3, pretrain_rate: 0.01}
- method: dbn-nca
  dataset: mnist
  at: {labels: 100}
  data_origin: original
  valid_error: 22.9
  settings: {finetune_batch_size: 50, finetune_rate: 2}
- method: dbn-nca
  dataset: mnist
  at: {labels: 600}
  data_origin: original
  valid_error: 6.8
  settings: {finetune_batch_size: 200, finetune_rate: 2}
- method: dbn-nca
  dataset: mnist
  at: {labels: 1000}
  data_origin: original
  valid_error: 5.3
  settings: {finetune_batch_size: 50, finetune_rate: 0.3}
- method: dbn-nca
  dataset: mnist
  at: {labels: 3000}
  data_origin: original
  valid_error: 2.8
  settings: {finetune_batch_size: 200, finetune_rate: 0.8}
- method: dbn-rnca
  dataset: mnist
  at: {labels: 100}
  data_origin: original
  valid_error: 21.9
  settings: {finetune_batch_size: 50, finetune_rate: 0.8}
- method: dbn-rnca
  dataset: mnist
  at: {labels: 600}
  data_origin: original
  valid_error: 7.2
  settings: {finetune_batch_size: 200, finetune_rate: 2}
- method: dbn-rnca
  dataset: mnist
  at: {labels: 1000}
  data_origin: original
  valid_error: 5.0
  settings: {finetune_batch_size: 200, finetune_rate: 0.8}
- method: dbn-rnca
  dataset: mnist
  at: {labels: 3000}
  data_origin: original
  valid_error: 2.7
  settings: {finetune_batch_size: 200, finetune_rate: 0.8}
- method: sugar
  dataset: mnist
  at: {labels: 100}
  data_origin: original
  valid_error: 21.3
  settings: {finetune_rate: 0.3, pretrain_rate: 0.003}
- method: sugar
  dataset: mnist
  at: {labels: 600}
  data_origin: original
  valid_error: 8.9
  settings: {finetune_rate: 1, pretrain_rate: 0.01}
- method: sugar
  dataset: mnist
  at: {labels: 1000}
  data_origin: original
  valid_error: 6.8
  settings: {finetune_rate: 1, pretrain_rate: 0.003}
- method: sugar
  dataset: mnist
  at: {labels: 3000}
  data_origin: original
  valid_error: 3.8
  settings: {finetune_rate: 1, pretrain_rate: 0.003}
