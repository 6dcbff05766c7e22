title: "Figures 5c and 6: the sparsity of W, on 1,000 digits"

datasets: [mnist]
seeds: [0, 1, 2, 3, 4]
settings:
  train_rows: 1000
  widths: 100
  pretrain_epochs: 200
  finetune_rate: 0.3
  finetune_epochs: 100
  patience: 20

# As in the paper, only λ varies. The autoencoder's weight decay is searched, and nothing else.
methods:
  - method: sugar
    settings: {alpha: 0.2, epsilon: 1e-6, stop_sparsity: null, filters: 25}
    sweep:
      l1: [0, 5e-5, 1.5e-4, 3e-4, 5e-4, 8e-4, 1.2e-3, 2e-3, 4e-3, 8e-3, 1.6e-2, 3.2e-2]
  - method: ae
    search:
      - grid: {weight_decay: [0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3]}
  - {method: ae, variant: no-decay}

profiles:
  quick:
    seeds: [0]
    settings: {valid_rows: 1000, pretrain_epochs: 60, pretrain_rate: 0.03, finetune_epochs: 40}
