title: "Figure 7: denoising and contractive autoencoders, with and without SUGAR"

datasets: [mnist]
seeds: [0, 1, 2]
settings:
  widths: 100
  alpha: 0.2
  epsilon: 1e-6
  l1: 1e-3
  stop_sparsity: null
  pretrain_epochs: 25
  finetune_rate: 0.3
  finetune_epochs: 100
  patience: 20

# Each method is tuned on 5,000 digits, with five candidates.
methods:
  - &plain
    method: dae
    variant: tuning
    seeds: [0]
    settings: {train_rows: 5000}
    search:
      - grid: {pretrain_rate: [1e-4, 3e-4, 0.001, 0.003, 0.01]}
  - {<<: *plain, method: cae}
  - &guided
    <<: *plain
    method: sugar-dae
    search:
      - grid: {pretrain_rate: [0.003, 0.01, 0.03]}
      - grid: {l1: [3e-4, 1e-3, 3e-3]}
  - {<<: *guided, method: sugar-cae}

  - method: dae
    selection_from: dae/tuning
    sweep: &sizes {train_rows: [1000, 2000, 3000, 4000, 5000, 6000, 7000, 8000, 9000, 10000]}
  - {method: cae, selection_from: cae/tuning, sweep: *sizes}
  - {method: sugar-dae, selection_from: sugar-dae/tuning, sweep: *sizes}
  - {method: sugar-cae, selection_from: sugar-cae/tuning, sweep: *sizes}

profiles:
  quick:
    seeds: [0]
    settings: {valid_rows: 1000, pretrain_epochs: 8, finetune_epochs: 20}
    sweep: {train_rows: [1000, 3000, 10000]}
    methods:
      dae/tuning: &skip {datasets: []}
      cae/tuning: *skip
      sugar-dae/tuning: *skip
      sugar-cae/tuning: *skip
