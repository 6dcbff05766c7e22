# Chosen on validation error by `sugar run --profile search`.
format: 1
selected:
- method: svm
  dataset: g50c
  at: {split: 0}
  data_origin: original
  valid_error: 4.0
  settings: {c: 3, gamma: 0.00125}
- method: svm
  dataset: g50c
  at: {split: 1}
  data_origin: original
  valid_error: 8.0
  settings: {c: 3, gamma: 0.00125}
- method: svm
  dataset: g50c
  at: {split: 2}
  data_origin: original
  valid_error: 10.0
  settings: {c: 3, gamma: 0.00125}
- method: svm
  dataset: g50c
  at: {split: 3}
  data_origin: original
  valid_error: 4.0
  settings: {c: 3, gamma: 0.00125}
- method: svm
  dataset: g50c
  at: {split: 4}
  data_origin: original
  valid_error: 20.0
  settings: {c: 3, gamma: 0.00125}
- method: svm
  dataset: g50c
  at: {split: 5}
  data_origin: original
  valid_error: 14.0
  settings: {c: 3, gamma: 0.00125}
- method: svm
  dataset: g50c
  at: {split: 6}
  data_origin: original
  valid_error: 12.0
  settings: {c: 3, gamma: 0.00125}
- method: svm
  dataset: g50c
  at: {split: 7}
  data_origin: original
  valid_error: 8.0
  settings: {c: 3, gamma: 0.005}
- method: svm
  dataset: g50c
  at: {split: 8}
  data_origin: original
  valid_error: 10.0
  settings: {c: 3, gamma: 0.00125}
- method: svm
  dataset: g50c
  at: {split: 9}
  data_origin: original
  valid_error: 6.0
  settings: {c: 3, gamma: 0.00125}
- method: tsvm
  dataset: g50c
  at: {split: 0}
  data_origin: original
  valid_error: 2.0
  settings: {c: 1, unlabelled_weight: 0.1}
- method: tsvm
  dataset: g50c
  at: {split: 1}
  data_origin: original
  valid_error: 4.0
  settings: {c: 1, unlabelled_weight: 0.1}
- method: tsvm
  dataset: g50c
  at: {split: 2}
  data_origin: original
  valid_error: 10.0
  settings: {c: 1, unlabelled_weight: 1}
- method: tsvm
  dataset: g50c
  at: {split: 3}
  data_origin: original
  valid_error: 4.0
  settings: {c: 1, unlabelled_weight: 0.1}
- method: tsvm
  dataset: g50c
  at: {split: 4}
  data_origin: original
  valid_error: 12.0
  settings: {c: 1, unlabelled_weight: 1}
- method: tsvm
  dataset: g50c
  at: {split: 5}
  data_origin: original
  valid_error: 8.0
  settings: {c: 1, unlabelled_weight: 1}
- method: tsvm
  dataset: g50c
  at: {split: 6}
  data_origin: original
  valid_error: 8.0
  settings: {c: 1, unlabelled_weight: 0.1}
- method: tsvm
  dataset: g50c
  at: {split: 7}
  data_origin: original
  valid_error: 0.0
  settings: {c: 1, unlabelled_weight: 1}
- method: tsvm
  dataset: g50c
  at: {split: 8}
  data_origin: original
  valid_error: 2.0
  settings: {c: 1, unlabelled_weight: 0.1}
- method: tsvm
  dataset: g50c
  at: {split: 9}
  data_origin: original
  valid_error: 2.0
  settings: {c: 1, unlabelled_weight: 1}
- method: lapsvm
  dataset: g50c
  at: {split: 0}
  data_origin: original
  valid_error: 4.0
  settings: {graph_weight: 100, laplacian_power: 2}
- method: lapsvm
  dataset: g50c
  at: {split: 1}
  data_origin: original
  valid_error: 0.0
  settings: {graph_weight: 10000.0, laplacian_power: 8}
- method: lapsvm
  dataset: g50c
  at: {split: 2}
  data_origin: original
  valid_error: 12.0
  settings: {graph_weight: 100, laplacian_power: 5}
- method: lapsvm
  dataset: g50c
  at: {split: 3}
  data_origin: original
  valid_error: 2.0
  settings: {graph_weight: 100, laplacian_power: 5}
- method: lapsvm
  dataset: g50c
  at: {split: 4}
  data_origin: original
  valid_error: 10.0
  settings: {graph_weight: 100, laplacian_power: 5}
- method: lapsvm
  dataset: g50c
  at: {split: 5}
  data_origin: original
  valid_error: 4.0
  settings: {graph_weight: 10000.0, laplacian_power: 5}
- method: lapsvm
  dataset: g50c
  at: {split: 6}
  data_origin: original
  valid_error: 8.0
  settings: {graph_weight: 100, laplacian_power: 8}
- method: lapsvm
  dataset: g50c
  at: {split: 7}
  data_origin: original
  valid_error: 4.0
  settings: {graph_weight: 10000.0, laplacian_power: 8}
- method: lapsvm
  dataset: g50c
  at: {split: 8}
  data_origin: original
  valid_error: 4.0
  settings: {graph_weight: 100, laplacian_power: 5}
- method: lapsvm
  dataset: g50c
  at: {split: 9}
  data_origin: original
  valid_error: 4.0
  settings: {graph_weight: 100, laplacian_power: 5}
- method: label-propagation
  dataset: g50c
  at: {split: 0}
  data_origin: original
  valid_error: 4.0
  settings: {heat: null, neighbours: 5}
- method: label-propagation
  dataset: g50c
  at: {split: 1}
  data_origin: original
  valid_error: 10.0
  settings: {heat: null, neighbours: 5}
- method: label-propagation
  dataset: g50c
  at: {split: 2}
  data_origin: original
  valid_error: 18.0
  settings: {heat: 0.12, neighbours: 5}
- method: label-propagation
  dataset: g50c
  at: {split: 3}
  data_origin: original
  valid_error: 10.0
  settings: {heat: 0.25, neighbours: 5}
- method: label-propagation
  dataset: g50c
  at: {split: 4}
  data_origin: original
  valid_error: 36.0
  settings: {heat: 0.25, neighbours: 5}
- method: label-propagation
  dataset: g50c
  at: {split: 5}
  data_origin: original
  valid_error: 18.0
  settings: {heat: null, neighbours: 5}
- method: label-propagation
  dataset: g50c
  at: {split: 6}
  data_origin: original
  valid_error: 16.0
  settings: {heat: 0.25, neighbours: 5}
- method: label-propagation
  dataset: g50c
  at: {split: 7}
  data_origin: original
  valid_error: 8.0
  settings: {heat: null, neighbours: 5}
- method: label-propagation
  dataset: g50c
  at: {split: 8}
  data_origin: original
  valid_error: 12.0
  settings: {heat: null, neighbours: 5}
- method: label-propagation
  dataset: g50c
  at: {split: 9}
  data_origin: original
  valid_error: 4.0
  settings: {heat: null, neighbours: 20}
- method: nn
  dataset: g50c
  at: {split: 0}
  data_origin: original
  valid_error: 4.0
  settings: {finetune_decay: 1, finetune_rate: 0.003}
- method: nn
  dataset: g50c
  at: {split: 1}
  data_origin: original
  valid_error: 6.0
  settings: {finetune_decay: 1, finetune_rate: 0.01}
- method: nn
  dataset: g50c
  at: {split: 2}
  data_origin: original
  valid_error: 12.0
  settings: {finetune_decay: 1, finetune_rate: 0.01}
- method: nn
  dataset: g50c
  at: {split: 3}
  data_origin: original
  valid_error: 4.0
  settings: {finetune_decay: 1, finetune_rate: 0.01}
- method: nn
  dataset: g50c
  at: {split: 4}
  data_origin: original
  valid_error: 20.0
  settings: {finetune_decay: 1, finetune_rate: 0.003}
- method: nn
  dataset: g50c
  at: {split: 5}
  data_origin: original
  valid_error: 12.0
  settings: {finetune_decay: 1, finetune_rate: 0.01}
- method: nn
  dataset: g50c
  at: {split: 6}
  data_origin: original
  valid_error: 12.0
  settings: {finetune_decay: 1, finetune_rate: 0.01}
- method: nn
  dataset: g50c
  at: {split: 7}
  data_origin: original
  valid_error: 8.0
  settings: {finetune_decay: 1, finetune_rate: 0.003}
- method: nn
  dataset: g50c
  at: {split: 8}
  data_origin: original
  valid_error: 8.0
  settings: {finetune_decay: 1, finetune_rate: 0.003}
- method: nn
  dataset: g50c
  at: {split: 9}
  data_origin: original
  valid_error: 6.0
  settings: {finetune_decay: 1, finetune_rate: 0.001}
- method: embednn-o
  dataset: g50c
  at: {split: 0}
  data_origin: original
  valid_error: 2.0
  settings: {neighbours: 20, pair_weight: 5}
- method: embednn-o
  dataset: g50c
  at: {split: 1}
  data_origin: original
  valid_error: 2.0
  settings: {neighbours: 20, pair_weight: 3}
- method: embednn-o
  dataset: g50c
  at: {split: 2}
  data_origin: original
  valid_error: 8.0
  settings: {neighbours: 20, pair_weight: 5}
- method: embednn-o
  dataset: g50c
  at: {split: 3}
  data_origin: original
  valid_error: 4.0
  settings: {neighbours: 20, pair_weight: 5}
- method: embednn-o
  dataset: g50c
  at: {split: 4}
  data_origin: original
  valid_error: 8.0
  settings: {neighbours: 20, pair_weight: 3}
- method: embednn-o
  dataset: g50c
  at: {split: 5}
  data_origin: original
  valid_error: 4.0
  settings: {neighbours: 20, pair_weight: 10}
- method: embednn-o
  dataset: g50c
  at: {split: 6}
  data_origin: original
  valid_error: 8.0
  settings: {neighbours: 20, pair_weight: 5}
- method: embednn-o
  dataset: g50c
  at: {split: 7}
  data_origin: original
  valid_error: 6.0
  settings: {neighbours: 20, pair_weight: 5}
- method: embednn-o
  dataset: g50c
  at: {split: 8}
  data_origin: original
  valid_error: 4.0
  settings: {neighbours: 20, pair_weight: 5}
- method: embednn-o
  dataset: g50c
  at: {split: 9}
  data_origin: original
  valid_error: 2.0
  settings: {neighbours: 10, pair_weight: 5}
- method: svm
  dataset: text
  at: {split: 0}
  data_origin: original
  valid_error: 18.0
  settings: {c: 10, gamma: 0.06}
- method: svm
  dataset: text
  at: {split: 1}
  data_origin: original
  valid_error: 14.0
  settings: {c: 10, gamma: 0.06}
- method: svm
  dataset: text
  at: {split: 2}
  data_origin: original
  valid_error: 10.0
  settings: {c: 10, gamma: 0.06}
- method: svm
  dataset: text
  at: {split: 3}
  data_origin: original
  valid_error: 22.0
  settings: {c: 10, gamma: 0.06}
- method: svm
  dataset: text
  at: {split: 4}
  data_origin: original
  valid_error: 18.0
  settings: {c: 10, gamma: 0.06}
- method: svm
  dataset: text
  at: {split: 5}
  data_origin: original
  valid_error: 26.0
  settings: {c: 100, gamma: 0.06}
- method: svm
  dataset: text
  at: {split: 6}
  data_origin: original
  valid_error: 28.0
  settings: {c: 100, gamma: 0.06}
- method: svm
  dataset: text
  at: {split: 7}
  data_origin: original
  valid_error: 6.0
  settings: {c: 10, gamma: 0.06}
- method: svm
  dataset: text
  at: {split: 8}
  data_origin: original
  valid_error: 30.0
  settings: {c: 10, gamma: 0.06}
- method: svm
  dataset: text
  at: {split: 9}
  data_origin: original
  valid_error: 18.0
  settings: {c: 10, gamma: 0.06}
- method: tsvm
  dataset: text
  at: {split: 0}
  data_origin: original
  valid_error: 10.0
  settings: {c: 1, unlabelled_weight: 1}
- method: tsvm
  dataset: text
  at: {split: 1}
  data_origin: original
  valid_error: 2.0
  settings: {c: 1, unlabelled_weight: 1}
- method: tsvm
  dataset: text
  at: {split: 2}
  data_origin: original
  valid_error: 2.0
  settings: {c: 1, unlabelled_weight: 0.1}
- method: tsvm
  dataset: text
  at: {split: 3}
  data_origin: original
  valid_error: 2.0
  settings: {c: 100, unlabelled_weight: 0.1}
- method: tsvm
  dataset: text
  at: {split: 4}
  data_origin: original
  valid_error: 2.0
  settings: {c: 10, unlabelled_weight: 0.1}
- method: tsvm
  dataset: text
  at: {split: 5}
  data_origin: original
  valid_error: 6.0
  settings: {c: 1, unlabelled_weight: 1}
- method: tsvm
  dataset: text
  at: {split: 6}
  data_origin: original
  valid_error: 8.0
  settings: {c: 100, unlabelled_weight: 0.1}
- method: tsvm
  dataset: text
  at: {split: 7}
  data_origin: original
  valid_error: 2.0
  settings: {c: 1, unlabelled_weight: 0.1}
- method: tsvm
  dataset: text
  at: {split: 8}
  data_origin: original
  valid_error: 8.0
  settings: {c: 10, unlabelled_weight: 0.1}
- method: tsvm
  dataset: text
  at: {split: 9}
  data_origin: original
  valid_error: 0.0
  settings: {c: 100, unlabelled_weight: 0.1}
- method: lapsvm
  dataset: text
  at: {split: 0}
  data_origin: original
  valid_error: 8.0
  settings: {graph_weight: 100, laplacian_power: 8}
- method: lapsvm
  dataset: text
  at: {split: 1}
  data_origin: original
  valid_error: 8.0
  settings: {graph_weight: 10000.0, laplacian_power: 8}
- method: lapsvm
  dataset: text
  at: {split: 2}
  data_origin: original
  valid_error: 8.0
  settings: {graph_weight: 100, laplacian_power: 8}
- method: lapsvm
  dataset: text
  at: {split: 3}
  data_origin: original
  valid_error: 2.0
  settings: {graph_weight: 100, laplacian_power: 5}
- method: lapsvm
  dataset: text
  at: {split: 4}
  data_origin: original
  valid_error: 6.0
  settings: {graph_weight: 100, laplacian_power: 5}
- method: lapsvm
  dataset: text
  at: {split: 5}
  data_origin: original
  valid_error: 8.0
  settings: {graph_weight: 10000.0, laplacian_power: 5}
- method: lapsvm
  dataset: text
  at: {split: 6}
  data_origin: original
  valid_error: 8.0
  settings: {graph_weight: 100, laplacian_power: 8}
- method: lapsvm
  dataset: text
  at: {split: 7}
  data_origin: original
  valid_error: 6.0
  settings: {graph_weight: 100, laplacian_power: 5}
- method: lapsvm
  dataset: text
  at: {split: 8}
  data_origin: original
  valid_error: 6.0
  settings: {graph_weight: 10000.0, laplacian_power: 5}
- method: lapsvm
  dataset: text
  at: {split: 9}
  data_origin: original
  valid_error: 4.0
  settings: {graph_weight: 100, laplacian_power: 8}
- method: label-propagation
  dataset: text
  at: {split: 0}
  data_origin: original
  valid_error: 16.0
  settings: {heat: 0.12, neighbours: 5}
- method: label-propagation
  dataset: text
  at: {split: 1}
  data_origin: original
  valid_error: 4.0
  settings: {heat: 0.25, neighbours: 5}
- method: label-propagation
  dataset: text
  at: {split: 2}
  data_origin: original
  valid_error: 14.0
  settings: {heat: 0.12, neighbours: 5}
- method: label-propagation
  dataset: text
  at: {split: 3}
  data_origin: original
  valid_error: 6.0
  settings: {heat: 0.12, neighbours: 20}
- method: label-propagation
  dataset: text
  at: {split: 4}
  data_origin: original
  valid_error: 14.0
  settings: {heat: 0.25, neighbours: 5}
- method: label-propagation
  dataset: text
  at: {split: 5}
  data_origin: original
  valid_error: 34.0
  settings: {heat: 0.12, neighbours: 5}
- method: label-propagation
  dataset: text
  at: {split: 6}
  data_origin: original
  valid_error: 22.0
  settings: {heat: 0.12, neighbours: 5}
- method: label-propagation
  dataset: text
  at: {split: 7}
  data_origin: original
  valid_error: 6.0
  settings: {heat: 0.25, neighbours: 20}
- method: label-propagation
  dataset: text
  at: {split: 8}
  data_origin: original
  valid_error: 22.0
  settings: {heat: 0.12, neighbours: 5}
- method: label-propagation
  dataset: text
  at: {split: 9}
  data_origin: original
  valid_error: 8.0
  settings: {heat: 0.12, neighbours: 20}
- method: nn
  dataset: text
  at: {split: 0}
  data_origin: original
  valid_error: 18.0
  settings: {finetune_decay: 0.05, finetune_rate: 0.3}
- method: nn
  dataset: text
  at: {split: 1}
  data_origin: original
  valid_error: 14.0
  settings: {finetune_decay: 0.01, finetune_rate: 0.1}
- method: nn
  dataset: text
  at: {split: 2}
  data_origin: original
  valid_error: 8.0
  settings: {finetune_decay: 0.05, finetune_rate: 0.3}
- method: nn
  dataset: text
  at: {split: 3}
  data_origin: original
  valid_error: 20.0
  settings: {finetune_decay: 0.01, finetune_rate: 0.1}
- method: nn
  dataset: text
  at: {split: 4}
  data_origin: original
  valid_error: 16.0
  settings: {finetune_decay: 0.01, finetune_rate: 0.03}
- method: nn
  dataset: text
  at: {split: 5}
  data_origin: original
  valid_error: 26.0
  settings: {finetune_decay: 0.01, finetune_rate: 0.1}
- method: nn
  dataset: text
  at: {split: 6}
  data_origin: original
  valid_error: 28.0
  settings: {finetune_decay: 0.01, finetune_rate: 0.03}
- method: nn
  dataset: text
  at: {split: 7}
  data_origin: original
  valid_error: 6.0
  settings: {finetune_decay: 0.05, finetune_rate: 0.1}
- method: nn
  dataset: text
  at: {split: 8}
  data_origin: original
  valid_error: 26.0
  settings: {finetune_decay: 0.01, finetune_rate: 0.03}
- method: nn
  dataset: text
  at: {split: 9}
  data_origin: original
  valid_error: 14.0
  settings: {finetune_decay: 0.01, finetune_rate: 0.03}
- method: embednn-o
  dataset: text
  at: {split: 0}
  data_origin: original
  valid_error: 6.0
  settings: {finetune_decay: 0.1, neighbours: 20, pair_weight: 0.2}
- method: embednn-o
  dataset: text
  at: {split: 1}
  data_origin: original
  valid_error: 6.0
  settings: {finetune_decay: 0.1, neighbours: 20, pair_weight: 0.2}
- method: embednn-o
  dataset: text
  at: {split: 2}
  data_origin: original
  valid_error: 4.0
  settings: {finetune_decay: 0.1, neighbours: 20, pair_weight: 0.2}
- method: embednn-o
  dataset: text
  at: {split: 3}
  data_origin: original
  valid_error: 2.0
  settings: {finetune_decay: 0.1, neighbours: 20, pair_weight: 0.1}
- method: embednn-o
  dataset: text
  at: {split: 4}
  data_origin: original
  valid_error: 4.0
  settings: {finetune_decay: 0.1, neighbours: 20, pair_weight: 0.2}
- method: embednn-o
  dataset: text
  at: {split: 5}
  data_origin: original
  valid_error: 8.0
  settings: {finetune_decay: 0.1, neighbours: 20, pair_weight: 0.1}
- method: embednn-o
  dataset: text
  at: {split: 6}
  data_origin: original
  valid_error: 2.0
  settings: {finetune_decay: 0.06, neighbours: 20, pair_weight: 0.1}
- method: embednn-o
  dataset: text
  at: {split: 7}
  data_origin: original
  valid_error: 2.0
  settings: {finetune_decay: 0.1, neighbours: 20, pair_weight: 0.2}
- method: embednn-o
  dataset: text
  at: {split: 8}
  data_origin: original
  valid_error: 6.0
  settings: {finetune_decay: 0.06, neighbours: 20, pair_weight: 0.2}
- method: embednn-o
  dataset: text
  at: {split: 9}
  data_origin: original
  valid_error: 0.0
  settings: {finetune_decay: 0.06, neighbours: 20, pair_weight: 0.2}
- method: svm
  dataset: uspst
  at: {split: 0}
  data_origin: original
  valid_error: 34.0
  settings: {c: 10, gamma: 0.004}
- method: svm
  dataset: uspst
  at: {split: 1}
  data_origin: original
  valid_error: 24.0
  settings: {c: 10, gamma: 0.004}
- method: svm
  dataset: uspst
  at: {split: 2}
  data_origin: original
  valid_error: 16.0
  settings: {c: 10, gamma: 0.016}
- method: svm
  dataset: uspst
  at: {split: 3}
  data_origin: original
  valid_error: 22.0
  settings: {c: 100, gamma: 0.004}
- method: svm
  dataset: uspst
  at: {split: 4}
  data_origin: original
  valid_error: 24.0
  settings: {c: 10, gamma: 0.004}
- method: svm
  dataset: uspst
  at: {split: 5}
  data_origin: original
  valid_error: 26.0
  settings: {c: 10, gamma: 0.016}
- method: svm
  dataset: uspst
  at: {split: 6}
  data_origin: original
  valid_error: 30.0
  settings: {c: 10, gamma: 0.001}
- method: svm
  dataset: uspst
  at: {split: 7}
  data_origin: original
  valid_error: 14.0
  settings: {c: 100, gamma: 0.001}
- method: svm
  dataset: uspst
  at: {split: 8}
  data_origin: original
  valid_error: 14.0
  settings: {c: 10, gamma: 0.004}
- method: svm
  dataset: uspst
  at: {split: 9}
  data_origin: original
  valid_error: 16.0
  settings: {c: 10, gamma: 0.004}
- method: tsvm
  dataset: uspst
  at: {split: 0}
  data_origin: original
  valid_error: 22.0
  settings: {c: 10, gamma: 0.016}
- method: tsvm
  dataset: uspst
  at: {split: 1}
  data_origin: original
  valid_error: 18.0
  settings: {c: 100, gamma: 0.008}
- method: tsvm
  dataset: uspst
  at: {split: 2}
  data_origin: original
  valid_error: 12.0
  settings: {c: 100, gamma: 0.008}
- method: tsvm
  dataset: uspst
  at: {split: 3}
  data_origin: original
  valid_error: 14.0
  settings: {c: 10, gamma: 0.008}
- method: tsvm
  dataset: uspst
  at: {split: 4}
  data_origin: original
  valid_error: 18.0
  settings: {c: 10, gamma: 0.008}
- method: tsvm
  dataset: uspst
  at: {split: 5}
  data_origin: original
  valid_error: 12.0
  settings: {c: 100, gamma: 0.004}
- method: tsvm
  dataset: uspst
  at: {split: 6}
  data_origin: original
  valid_error: 18.0
  settings: {c: 100, gamma: 0.008}
- method: tsvm
  dataset: uspst
  at: {split: 7}
  data_origin: original
  valid_error: 20.0
  settings: {c: 10, gamma: 0.004}
- method: tsvm
  dataset: uspst
  at: {split: 8}
  data_origin: original
  valid_error: 8.0
  settings: {c: 100, gamma: 0.008}
- method: tsvm
  dataset: uspst
  at: {split: 9}
  data_origin: original
  valid_error: 6.0
  settings: {c: 100, gamma: 0.016}
- method: lapsvm
  dataset: uspst
  at: {split: 0}
  data_origin: original
  valid_error: 18.0
  settings: {graph_weight: 10000.0, laplacian_power: 2}
- method: lapsvm
  dataset: uspst
  at: {split: 1}
  data_origin: original
  valid_error: 18.0
  settings: {graph_weight: 10000.0, laplacian_power: 2}
- method: lapsvm
  dataset: uspst
  at: {split: 2}
  data_origin: original
  valid_error: 12.0
  settings: {graph_weight: 10000.0, laplacian_power: 2}
- method: lapsvm
  dataset: uspst
  at: {split: 3}
  data_origin: original
  valid_error: 8.0
  settings: {graph_weight: 10000.0, laplacian_power: 3}
- method: lapsvm
  dataset: uspst
  at: {split: 4}
  data_origin: original
  valid_error: 8.0
  settings: {graph_weight: 10000.0, laplacian_power: 3}
- method: lapsvm
  dataset: uspst
  at: {split: 5}
  data_origin: original
  valid_error: 8.0
  settings: {graph_weight: 10000.0, laplacian_power: 2}
- method: lapsvm
  dataset: uspst
  at: {split: 6}
  data_origin: original
  valid_error: 22.0
  settings: {graph_weight: 10000.0, laplacian_power: 4}
- method: lapsvm
  dataset: uspst
  at: {split: 7}
  data_origin: original
  valid_error: 18.0
  settings: {graph_weight: 10000.0, laplacian_power: 2}
- method: lapsvm
  dataset: uspst
  at: {split: 8}
  data_origin: original
  valid_error: 6.0
  settings: {graph_weight: 10000.0, laplacian_power: 3}
- method: lapsvm
  dataset: uspst
  at: {split: 9}
  data_origin: original
  valid_error: 14.0
  settings: {graph_weight: 100, laplacian_power: 2}
- method: label-propagation
  dataset: uspst
  at: {split: 0}
  data_origin: original
  valid_error: 14.0
  settings: {heat: null, neighbours: 5}
- method: label-propagation
  dataset: uspst
  at: {split: 1}
  data_origin: original
  valid_error: 12.0
  settings: {heat: 0.25, neighbours: 5}
- method: label-propagation
  dataset: uspst
  at: {split: 2}
  data_origin: original
  valid_error: 14.0
  settings: {heat: 0.25, neighbours: 5}
- method: label-propagation
  dataset: uspst
  at: {split: 3}
  data_origin: original
  valid_error: 16.0
  settings: {heat: 0.5, neighbours: 5}
- method: label-propagation
  dataset: uspst
  at: {split: 4}
  data_origin: original
  valid_error: 14.0
  settings: {heat: 0.25, neighbours: 5}
- method: label-propagation
  dataset: uspst
  at: {split: 5}
  data_origin: original
  valid_error: 12.0
  settings: {heat: 0.25, neighbours: 10}
- method: label-propagation
  dataset: uspst
  at: {split: 6}
  data_origin: original
  valid_error: 18.0
  settings: {heat: 0.25, neighbours: 5}
- method: label-propagation
  dataset: uspst
  at: {split: 7}
  data_origin: original
  valid_error: 16.0
  settings: {heat: 0.25, neighbours: 5}
- method: label-propagation
  dataset: uspst
  at: {split: 8}
  data_origin: original
  valid_error: 10.0
  settings: {heat: 0.5, neighbours: 5}
- method: label-propagation
  dataset: uspst
  at: {split: 9}
  data_origin: original
  valid_error: 14.0
  settings: {heat: 0.5, neighbours: 10}
- method: nn
  dataset: uspst
  at: {split: 0}
  data_origin: original
  valid_error: 28.0
  settings: {finetune_decay: 0.01, finetune_rate: 0.03}
- method: nn
  dataset: uspst
  at: {split: 1}
  data_origin: original
  valid_error: 28.0
  settings: {finetune_decay: 0.1, finetune_rate: 0.003}
- method: nn
  dataset: uspst
  at: {split: 2}
  data_origin: original
  valid_error: 10.0
  settings: {finetune_decay: 0.01, finetune_rate: 0.01}
- method: nn
  dataset: uspst
  at: {split: 3}
  data_origin: original
  valid_error: 22.0
  settings: {finetune_decay: 0.1, finetune_rate: 0.03}
- method: nn
  dataset: uspst
  at: {split: 4}
  data_origin: original
  valid_error: 20.0
  settings: {finetune_decay: 0.1, finetune_rate: 0.01}
- method: nn
  dataset: uspst
  at: {split: 5}
  data_origin: original
  valid_error: 30.0
  settings: {finetune_decay: 0.01, finetune_rate: 0.003}
- method: nn
  dataset: uspst
  at: {split: 6}
  data_origin: original
  valid_error: 26.0
  settings: {finetune_decay: 0.1, finetune_rate: 0.03}
- method: nn
  dataset: uspst
  at: {split: 7}
  data_origin: original
  valid_error: 14.0
  settings: {finetune_decay: 0.1, finetune_rate: 0.03}
- method: nn
  dataset: uspst
  at: {split: 8}
  data_origin: original
  valid_error: 16.0
  settings: {finetune_decay: 0.01, finetune_rate: 0.01}
- method: nn
  dataset: uspst
  at: {split: 9}
  data_origin: original
  valid_error: 16.0
  settings: {finetune_decay: 0.01, finetune_rate: 0.03}
- method: embednn-o
  dataset: uspst
  at: {split: 0}
  data_origin: original
  valid_error: 14.0
  settings: {neighbours: 5, pair_weight: 2}
- method: embednn-o
  dataset: uspst
  at: {split: 1}
  data_origin: original
  valid_error: 16.0
  settings: {neighbours: 5, pair_weight: 1}
- method: embednn-o
  dataset: uspst
  at: {split: 2}
  data_origin: original
  valid_error: 10.0
  settings: {neighbours: 5, pair_weight: 1}
- method: embednn-o
  dataset: uspst
  at: {split: 3}
  data_origin: original
  valid_error: 14.0
  settings: {neighbours: 5, pair_weight: 1}
- method: embednn-o
  dataset: uspst
  at: {split: 4}
  data_origin: original
  valid_error: 12.0
  settings: {neighbours: 5, pair_weight: 1}
- method: embednn-o
  dataset: uspst
  at: {split: 5}
  data_origin: original
  valid_error: 10.0
  settings: {neighbours: 5, pair_weight: 1}
- method: embednn-o
  dataset: uspst
  at: {split: 6}
  data_origin: original
  valid_error: 18.0
  settings: {neighbours: 10, pair_weight: 2}
- method: embednn-o
  dataset: uspst
  at: {split: 7}
  data_origin: original
  valid_error: 16.0
  settings: {neighbours: 5, pair_weight: 1}
- method: embednn-o
  dataset: uspst
  at: {split: 8}
  data_origin: original
  valid_error: 8.0
  settings: {neighbours: 5, pair_weight: 1}
- method: embednn-o
  dataset: uspst
  at: {split: 9}
  data_origin: original
  valid_error: 10.0
  settings: {neighbours: 10, pair_weight: 1}
