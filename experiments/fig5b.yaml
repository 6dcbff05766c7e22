title: "Figure 5b: the number of labels, with all of MNIST for pre-training"

datasets: [mnist]
seeds: [0, 1, 2, 3, 4]
settings:
  widths: 100
  alpha: 0.2
  epsilon: 1e-6
  l1: 1e-3
  stop_sparsity: null
  pretrain_epochs: 5
  finetune_rate: 0.3
  finetune_epochs: 100
  patience: 20

# Each method is tuned at 1,000 labels, with seven candidates, as in audit.yaml.
methods:
  - method: sugar
    variant: tuning
    seeds: [0]
    settings: {labels: 1000}
    search:
      - grid: {pretrain_rate: [0.003, 0.01, 0.03]}
      - grid: {l1: [3e-4, 1e-3, 3e-3]}
      - &finetuning {grid: {finetune_rate: [0.3, 1, 2]}}

  - method: ae
    variant: tuning
    seeds: [0]
    settings: {labels: 1000, weight_decay: 0.03}
    search:
      - grid: {pretrain_rate: [6e-4, 0.002, 0.006]}  # SUGAR's rates times its α
      - grid: {weight_decay: [0.01, 0.03, 0.1]}
      - *finetuning

  - method: sugar
    selection_from: sugar/tuning
    sweep: &labels {labels: [1000, 2000, 3000, 4000, 5000, 6000, 7000, 8000, 9000, 10000]}

  - method: ae
    selection_from: ae/tuning
    sweep: *labels

profiles:
  quick:
    seeds: [0]
    settings: {train_rows: 10000, valid_rows: 1000, finetune_epochs: 20}
    methods:
      sugar/tuning: &skip {datasets: []}
      ae/tuning: *skip
      sugar: &fewer {sweep: {labels: [1000, 3000, 10000]}}
      ae: *fewer
