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

# Each method is tuned on 5,000 digits, on three rates by three weight penalties, and then on a
# higher value of each. The plain autoencoders' rates are SUGAR's times its α, so both reconstruct
# as fast.
methods:
  - &plain
    method: dae
    variant: tuning
    seeds: [0]
    settings: {train_rows: 5000}
    search:
      - grid: {pretrain_rate: [6e-4, 0.002, 0.006], weight_decay: [0.01, 0.03, 0.1]}
      - grid: {pretrain_rate: [0.02]}
      - grid: {weight_decay: [0.3]}
  - {<<: *plain, method: cae}
  - &guided
    <<: *plain
    method: sugar-dae
    search:
      - grid: {pretrain_rate: [0.003, 0.01, 0.03], l1: [3e-4, 1e-3, 3e-3]}
      - grid: {pretrain_rate: [0.1]}
      - grid: {l1: [0.01]}
  - {<<: *guided, method: sugar-cae}

  - method: dae
    selection_from: dae/tuning
    sweep: &sizes {train_rows: [1000, 2000, 3000, 4000, 5000, 6000, 7000, 8000, 9000, 10000]}
  - {method: cae, selection_from: cae/tuning, sweep: *sizes}
  - {method: sugar-dae, selection_from: sugar-dae/tuning, sweep: *sizes}
  - {method: sugar-cae, selection_from: sugar-cae/tuning, sweep: *sizes}

  # The control for the paper's claim: the same main network, without the auxiliary one.
  - &control
    method: sugar-dae
    variant: no-auxiliary
    selection_from: sugar-dae/tuning
    settings: {drop_auxiliary: true}
    sweep: *sizes
  - {<<: *control, method: sugar-cae, selection_from: sugar-cae/tuning}

profiles:
  quick:
    seeds: [0]
    settings: {valid_rows: 1000, pretrain_epochs: 8, finetune_epochs: 20}
    sweep: {train_rows: [1000, 2000, 5000]}
    methods:
      dae/tuning: &skip {datasets: []}
      cae/tuning: *skip
      sugar-dae/tuning: *skip
      sugar-cae/tuning: *skip
