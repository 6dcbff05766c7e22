title: "Semi-supervised embedding: test error on MNIST with few labels"

datasets: [mnist]
seeds: [0, 1, 2]
settings: {valid_rows: 1000}
sweep: {labels: [100, 600, 1000, 3000]}

# Every method gets six candidates at each label count.
methods:
  - method: nn
    settings: {anneal: true, finetune_epochs: 20, finetune_decay: 0.003}
    search:
      - grid: {widths: [100, 200], finetune_rate: [0.01, 0.03, 0.1]}

  - &embednn
    method: embednn-o
    settings: &long {anneal: true, finetune_epochs: 60, finetune_rate: 0.02, margin: 4}
    search:
      - grid: {widths: [100, 200], pair_weight: [0.5, 1, 2]}
  - <<: *embednn
    method: embednn-i
    settings: {<<: *long, margin: 6}
    search:
      - grid: {widths: [100, 200], pair_weight: [0.3, 1, 3]}
  - <<: *embednn
    method: embednn-a
    settings: {<<: *long, finetune_rate: 0.01}
    search:
      - grid: {widths: [100, 200], pair_weight: [1, 3, 10]}

  # The other pair losses and the heat kernel, at one label count.
  - &other
    <<: *embednn
    variant: margin-squared
    settings: {<<: *long, labels: 600, pair_loss: margin-squared}
    search:
      - grid: {margin: [4, 8], pair_weight: [0.5, 1, 2]}
  - <<: *other
    variant: heat-kernel
    settings: {<<: *long, labels: 600, heat: 1}
    search:
      - grid: {margin: [2, 3], pair_weight: [1, 2, 4]}
  - <<: *other
    variant: eigenmaps
    settings: {<<: *long, labels: 600, pair_loss: eigenmaps}
    search: &weaker
      - grid: {margin: [2, 3], pair_weight: [0.1, 0.3, 1]}
  - <<: *other
    variant: mds
    settings: {<<: *long, labels: 600, pair_loss: mds}
    search: *weaker

  # The networks of 100 labels again, keeping a picture of their outputs.
  - method: nn
    variant: picture
    seeds: [0]
    selection_from: nn
    sweep: {labels: [100]}
    settings: {anneal: true, finetune_epochs: 20, finetune_decay: 0.003, picture: true}
  - method: embednn-o
    variant: picture
    seeds: [0]
    selection_from: embednn-o
    sweep: {labels: [100]}
    settings: {<<: *long, picture: true}

  - method: svm
    search:
      - grid: {gamma: [0.005, 0.015, 0.03], c: [3, 30]}

  # With 10,000 of the unlabelled digits.
  - method: tsvm
    search:
      - grid: {c: [3, 20, 100], unlabelled_weight: [0.1, 1]}

  - method: rbm-linear
    settings: {pretrain_epochs: 30}
    search:
      - grid: {pretrain_rate: [0.02, 0.1], c: [0.3, 3, 30]}

  - method: sesm
    search:
      - grid: {pretrain_rate: [0.003, 0.01], c: [0.3, 3, 30]}

  # No setting of the stack is searched, so that both methods and all label counts share one.
  - &nca
    method: dbn-nca
    settings: {pretrain_epochs: 20}
    search:
      - grid: {finetune_rate: [0.3, 0.8, 2], finetune_batch_size: [50, 200]}
  - {<<: *nca, method: dbn-rnca}

  # Figure 5b's guidance. The layer reads labels, so each label count trains two of its own.
  - method: sugar
    settings:
      widths: 200
      alpha: 0.2
      epsilon: 1e-6
      l1: 3e-3
      stop_sparsity: null
      pretrain_epochs: 5
      finetune_epochs: 100
      patience: 20
    search:
      - grid: {pretrain_rate: [0.003, 0.01], finetune_rate: [0.3, 1, 2]}

profiles:
  quick:
    seeds: [0]
    settings: {train_rows: 5000, valid_rows: 500, test_rows: 2000}
    methods:
      nn: {settings: {finetune_epochs: 4}}
      embednn-o: &short {settings: {widths: 100, finetune_epochs: 8}}
      embednn-i: *short
      embednn-a: *short
      tsvm: {settings: {unlabelled_rows: 3000, basis_rows: 1000, components: 300}}
      rbm-linear: {settings: {pretrain_epochs: 10}}
      sesm: {settings: {pretrain_epochs: 4}}
      dbn-nca: &narrow
        settings: {widths: [200, 200, 400, 30], pretrain_epochs: 6, finetune_epochs: 5}
      dbn-rnca: *narrow
      sugar: {settings: {widths: 100, finetune_epochs: 20}}
