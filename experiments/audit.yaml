title: "The audit: does the auxiliary network do anything?"

# Figure 5b's setting at 1,000 labels. Arms that share a seed share their initial weights,
# batches and labelled rows, so they differ only in what the arm changes.
datasets: [mnist]
seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
per_dataset:
  mnist:
    settings:
      labels: 1000
      widths: 100
      alpha: 0.2
      epsilon: 1e-6
      l1: 1e-3
      stop_sparsity: null
      pretrain_epochs: 5
      finetune_rate: 0.3
      finetune_epochs: 100
      patience: 20
  # SUGAR-3 with table3.yaml's rates, at 500-500-1000: a first layer of 1,000 would see no labels.
  mnist-basic:
    seeds: [0, 1, 2]
    settings:
      pretrain_rate: 0.1
      l1: 1e-3
      pretrain_epochs: 20
      finetune_rate: 0.3
      finetune_epochs: 60
      patience: 20

methods:
  - method: sugar
    variant: full
    search:
      - grid: {pretrain_rate: [0.003, 0.01, 0.03]}
      - grid: {l1: [3e-4, 1e-3, 3e-3]}
      - &finetuning {grid: {finetune_rate: [0.3, 1, 2]}}

  - &arm {method: sugar, selection_from: sugar/full, variant: no-bridge, settings: {epsilon: 0}}
  - {<<: *arm, variant: shuffled-labels, settings: {shuffle_labels: true}}
  - {<<: *arm, variant: no-l1, settings: {l1: 0}}
  - {<<: *arm, variant: alpha-only, settings: {l1: 0, epsilon: 0}}

  - method: ae
    variant: tuned-ae
    settings: {weight_decay: 0.03}
    search:
      - grid: {pretrain_rate: [6e-4, 0.002, 0.006]}  # SUGAR's rates times its α
      - grid: {weight_decay: [0.01, 0.03, 0.1]}
      - *finetuning

  # Algorithm 1's squared error, with the linear decoder that Section 2.2 gives it. A good λ
  # depends on the loss, so this arm has a search of its own.
  - method: sugar
    variant: squared-loss
    settings: {loss: squared, decoder: linear}
    search:
      - grid: {pretrain_rate: [0.003, 0.01, 0.03]}
      - grid: {l1: [1e-4, 3e-4, 1e-3]}
      - *finetuning
  - method: sugar
    variant: squared-loss-shuffled
    selection_from: sugar/squared-loss
    settings: {loss: squared, decoder: linear, shuffle_labels: true}

  - &stronger
    method: sugar
    selection_from: sugar/full
    variant: epsilon-true
    sweep:
      epsilon: [1e-7, 1e-3, 1e-2, 1e-1, 1]
      hashing_scale: [algorithm-1, equation-6]
  - {<<: *stronger, variant: epsilon-shuffled, settings: {shuffle_labels: true}}

  - &deep {method: sugar-3, datasets: [mnist-basic], variant: full}
  - {<<: *deep, variant: no-bridge, settings: {epsilon: 0}}
  - {<<: *deep, variant: shuffled-labels, settings: {shuffle_labels: true}}

profiles:
  quick:
    seeds: [0, 1]
    per_dataset:
      mnist:
        settings: {train_rows: 5000, valid_rows: 1000, finetune_epochs: 20}
      mnist-basic:
        settings:
          {train_rows: 3000, valid_rows: 500, test_rows: 5000, widths: [200, 200, 400],
           pretrain_epochs: 6, finetune_epochs: 12}
    methods:
      sugar/epsilon-true: &fewer {sweep: {epsilon: [1e-3, 1]}}
      sugar/epsilon-shuffled: *fewer
