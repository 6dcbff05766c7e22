title: "Beyond both papers: sugar-plus"

datasets: [mnist]
seeds: [0, 1, 2]

# A stand-in gets no verdict, so it is run once and with no search.
per_origin:
  stand-in: {seeds: [0], tune: false}

methods:
  # The defaults were designed on MNIST, so nothing more is tuned there, and its seeds are ones
  # that the design never used. With few labels, 1,000 more choose among ten checkpoints.
  - &few
    method: sugar-plus
    seeds: &fresh [10, 11, 12]
    settings: {valid_rows: 1000}
    sweep: {labels: [100, 1000]}
  - &all {method: sugar-plus, seeds: *fresh, settings: {labels: 50000, neighbours: 0}}

  - method: sugar-plus
    datasets: [rectangles, convex, mnist-basic, mnist-rot, mnist-back-rand,
               rectangles-images, mnist-back-image, mnist-rot-back-image]
    settings: {neighbours: 0}
    # The same three candidates on every set: no fields; fields for fine detail; and fields with
    # more noise and the exponent.
    search:
      - grid: {field: [0], steps: [5000]}
      - grid:
          masking: [0]
          adversarial: [0.03]
          field: [60]
          widths: [[1024, 128]]
          steps: [2500]
          rate: [0.004]
      - grid:
          masking: [0.2]
          adversarial: [0.08]
          field: [60]
          learn_exponent: [true]
          widths: [[512, 256]]
          steps: [3000]
          rate: [0.006]
    per_origin:
      stand-in:
        settings: {widths: [512, 256], adversarial: 0.05, field: 60, learn_exponent: true}

  # The default settings. On MNIST, these are the trials above.
  - {<<: *few, variant: defaults}
  - {<<: *all, variant: defaults}

  # `sugar fit` builds no graph either where every row has a label.
  - method: sugar-plus
    variant: defaults
    datasets: [rectangles, convex, mnist-basic, mnist-rot, mnist-back-rand,
               rectangles-images, mnist-back-image, mnist-rot-back-image]
    settings: {neighbours: 0}

  # With few labels, none is spent on choosing a checkpoint.
  - {<<: *few, variant: long, settings: {valid_rows: 0, long: true}}
  - {<<: *all, variant: long, settings: {labels: 50000, neighbours: 0, long: true}}

  # Error against time. The defaults and `long` end the curve.
  - method: sugar-plus
    variant: timed
    seeds: [10]
    settings: &hundred {labels: 100, valid_rows: 1000}
    sweep: {steps: [300, 1000]}

  # No validation labels, so the last step's network is kept.
  - &two-each
    method: sugar-plus
    variant: balanced
    seeds: *fresh
    settings: {valid_rows: 0, labels: 20, labels_chosen_by: balanced}
  - {<<: *two-each, variant: suggested, settings: {valid_rows: 0, labels: 20, labels_chosen_by: suggest}}

  # Two labels a class on average, drawn at random, so some classes have none. Nothing is tuned.
  - &twenty {method: sugar-plus, variant: twenty-labels, seeds: [0, 1], settings: {labels: 20, valid_rows: 0}}
  - {<<: *twenty, method: sugar-blend}
  - {<<: *twenty, method: logistic}

  # Ablations: one change each, with few labels and with all.
  - &ablation
    method: sugar-plus
    variant: no-warp
    seeds: *fresh
    settings: {<<: *hundred, warp: 0, batch_norm: true}
  - {<<: *ablation, variant: no-batch-norm, settings: {<<: *hundred, batch_norm: false, masking: 0}}
  - {<<: *ablation, variant: no-adversarial, settings: {<<: *hundred, adversarial: 0}}
  - {<<: *ablation, variant: no-graph, settings: {<<: *hundred, neighbours: 0}}

  - method: sugar-plus
    variant: no-warp
    datasets: [mnist-rot, convex]
    selection_from: sugar-plus
    settings: {neighbours: 0, warp: 0}
  - method: sugar-plus
    variant: no-exponent
    datasets: [mnist-back-rand]
    selection_from: sugar-plus
    settings: {neighbours: 0, learn_exponent: false}

  # The parts that only the network with fields has, on a set whose search selects it.
  - &fields
    method: sugar-plus
    variant: no-pair-loss
    datasets: [rectangles]
    selection_from: sugar-plus
    settings: {neighbours: 0, pair_weight: 0}
  - {<<: *fields, variant: shuffled-labels, settings: {neighbours: 0, shuffle_labels: true}}
  - {<<: *fields, variant: no-fields, settings: {neighbours: 0, field: 0}}

  # Pairs and no labels. Each baseline has its search at 1,000 right pairs.
  - method: raw
    variant: pairs-only
    settings: &pairs {given_pairs: 1000, valid_rows: 2000}
  - method: pca
    variant: pairs-only
    settings: *pairs
    search:
      - grid: {components: [10, 15, 20, 30, 40, 50, 70, 100, 200]}
  - method: ae
    variant: pairs-only
    settings: {<<: *pairs, widths: 30, batch_size: 20, pretrain_epochs: 5}
    search:
      - grid: {pretrain_rate: [0.003, 0.03, 0.1]}
      - grid: {widths: [15, 50, 100]}
      - grid: {masking: [0.3, 0.6, 0.8]}

  - method: sugar
    variant: pairs-tuning
    seeds: [0]
    per_dataset: {mnist: {settings: {given_pairs: 1000}}}
    settings: &sugar
      valid_rows: 2000
      hashing_scale: equation-6
      l1: 1e-5
      stop_sparsity: null
      batch_size: 20
      pretrain_epochs: 2
    search:
      - grid: {widths: [30], alpha: [0.05], pretrain_rate: [0.03], epsilon: [1e-6, 0.01, 0.1, 1]}
      - grid: {widths: [10, 60]}
      - grid: {alpha: [0.01, 0.2]}
      - grid: {masking: [0.4]}
  - method: sugar
    variant: pairs-only
    selection_from: sugar/pairs-tuning
    settings: *sugar
    sweep: &amounts {given_pairs: [100, 1000, 10000], wrong_pair_fraction: [0, 0.1]}

  - method: embednn-i
    variant: pairs-tuning
    seeds: [0]
    settings: {<<: *pairs, pair_source: given, anneal: true, finetune_epochs: 20}
    search: &embednn-search
      - grid: {widths: [30], margin: [2, 4, 7], finetune_rate: [0.01]}
      - grid: {finetune_rate: [0.002, 0.05]}
      - grid: {finetune_decay: [0.01, 0.1]}
      - grid: {widths: [15, 100]}
  - method: embednn-i
    variant: pairs-only
    selection_from: embednn-i/pairs-tuning
    settings: {valid_rows: 2000, pair_source: given, anneal: true, finetune_epochs: 20}
    sweep: *amounts
  # EmbedNN as its paper has it: the neighbour graph's pairs, in place of those given.
  - method: embednn-i
    variant: pairs-unused
    settings: {<<: *pairs, given_pairs: 0, anneal: true, finetune_epochs: 40}
    search: *embednn-search

  - method: sugar-plus
    variant: pairs-only
    settings: {valid_rows: 2000}
    sweep: *amounts
  - {method: sugar-plus, variant: pairs-shuffled, settings: {<<: *pairs, shuffle_labels: true}}
  - {method: sugar-plus, variant: pairs-unused, settings: {<<: *pairs, given_pairs: 0}}
  - {method: sugar-plus, variant: pairs-no-graph, settings: {<<: *pairs, neighbours: 0}}

profiles:
  quick:
    seeds: [0]
    settings: {train_rows: 3000, test_rows: 2000}
    methods:
      sugar-plus:
        settings: {widths: [128, 64], steps: 400}
        # So small a network cannot overcome the full noise here.
        per_dataset:
          mnist-back-rand: &gentle {settings: {adversarial: 0.02, masking: 0}}
          rectangles-images: *gentle
          mnist-back-image: *gentle
          mnist-rot-back-image: *gentle
      sugar-plus/twenty-labels: &skip {datasets: []}
      sugar-blend/twenty-labels: *skip
      logistic/twenty-labels: *skip
      sugar-plus/long: *skip
      sugar-plus/suggested: *skip
      sugar-plus/timed: {sweep: {steps: [100, 400]}}
      embednn-i: {settings: {finetune_epochs: 4}}
