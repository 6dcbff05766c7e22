title: "The audit: where does SUGAR's gain over an autoencoder come from?"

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
  # The paper's text: Algorithm 1's squared error, the one rate of Section 3.2 and its stop at 30%
  # sparsity, and Figure 8's 80 epochs. It leaves λ and the weight decay to validation.
  - method: sugar
    variant: as-printed
    seeds: &five [0, 1, 2, 3, 4]
    settings: &printed-sugar
      <<: &printed
        {loss: squared, decoder: linear, pretrain_rate: 0.01, pretrain_epochs: 10,
         finetune_rate: 0.01, finetune_epochs: 80, patience: null}
      stop_sparsity: 30
    search:
      - grid: {l1: [1e-4, 3e-4, 1e-3]}
  - method: ae
    variant: as-printed
    seeds: *five
    settings: *printed
    search:
      - grid: {weight_decay: [3e-3, 0.01, 0.03, 0.1]}

  # From that autoencoder to that SUGAR, one change at a time. With `drop_auxiliary`, the main
  # network learns at α times the rate, so five times the rate is the autoencoder's own.
  - {method: ae, variant: as-printed-no-decay, seeds: *five, settings: *printed}
  - &printed-step
    method: sugar
    variant: as-printed-l1
    seeds: *five
    selection_from: sugar/as-printed
    settings: {<<: *printed-sugar, drop_auxiliary: true, pretrain_rate: 0.05}
  - <<: *printed-step
    variant: as-printed-rate
    settings: {<<: *printed-sugar, drop_auxiliary: true}
  - <<: *printed-step
    variant: as-printed-hashing
    settings: {<<: *printed-sugar, shuffle_labels: true, epsilon: 0}
  - <<: *printed-step
    variant: as-printed-shuffled
    settings: {<<: *printed-sugar, shuffle_labels: true}

  # The authors' program with its own defaults, at this figure's width and α. Nothing is searched.
  # It has no weight decay, and with α = 1 and λ = ε = 0 it is a plain autoencoder.
  - &program
    method: sugar
    variant: authors-code
    seeds: *five
    settings: &program-sugar
      <<: &program-ae
        {pretrain_rate: 0.003, pretrain_epochs: 50,
         finetune_rate: 0.03, finetune_batch_size: 1, finetune_epochs: 300}
      hashing_scale: authors-code
      l1: 1.8e-3
      epsilon: 3.6e-7
      stop_sparsity: 50
  - {<<: *program, method: ae, settings: *program-ae}
  - <<: *program
    variant: authors-code-l1
    settings: {<<: *program-sugar, drop_auxiliary: true, pretrain_rate: 0.015}
  - <<: *program
    variant: authors-code-rate
    settings: {<<: *program-sugar, drop_auxiliary: true}
  - <<: *program
    variant: authors-code-hashing
    settings: {<<: *program-sugar, shuffle_labels: true, epsilon: 0}
  - <<: *program
    variant: authors-code-shuffled
    settings: {<<: *program-sugar, shuffle_labels: true}

  # Our own tuning of both methods. The last two rounds look beyond the edges of the first two.
  - method: sugar
    variant: full
    search:
      - grid: {pretrain_rate: [0.003, 0.01, 0.03]}
      - grid: {l1: [3e-4, 1e-3, 3e-3]}
      - &finetuning {grid: {finetune_rate: [0.3, 1, 2, 4]}}
      - grid: {pretrain_rate: [0.001]}
      - grid: {l1: [0.01]}
  - method: sugar
    variant: shuffled-labels
    selection_from: sugar/full
    settings: {shuffle_labels: true}
  - method: ae
    variant: tuned-ae
    settings: {weight_decay: 0.03}
    search:
      - grid: {pretrain_rate: [6e-4, 0.002, 0.006]}  # SUGAR's rates times its α
      - grid: {weight_decay: [0.01, 0.03, 0.1]}
      - *finetuning
      - grid: {pretrain_rate: [0.02, 0.06]}
      - grid: {weight_decay: [0.3]}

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
        settings: {train_rows: 5000, valid_rows: 1000, pretrain_epochs: 5, finetune_epochs: 20}
      mnist-basic:
        settings:
          {train_rows: 3000, valid_rows: 500, test_rows: 5000, widths: [200, 200, 400],
           pretrain_epochs: 6, finetune_epochs: 12}
    methods:
      sugar/epsilon-true: &fewer {sweep: {epsilon: [1e-3, 1]}}
      sugar/epsilon-shuffled: *fewer
