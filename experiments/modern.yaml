title: "Later semi-supervised methods, at equal CPU time"

datasets: [mnist]
seeds: [0, 1, 2]
settings: {labels: 100, valid_rows: 1000}

# The PyTorch methods fit their schedule to `cpu_seconds`, on the network of sugar-plus. The others
# have a length that takes about as long on our processor.
methods:
  # 100 CPU seconds.
  - &torch
    method: supervised
    selection_from: supervised/short
    settings: {widths: &network [384, 256, 128, 128], cpu_seconds: 100}
    sweep: &labels {labels: [100, 1000]}
  - {<<: *torch, method: pseudo-label, selection_from: pseudo-label/short}
  - {<<: *torch, method: mean-teacher, selection_from: mean-teacher/short}
  - {<<: *torch, method: vat, selection_from: vat/short}
  - {<<: *torch, method: ladder, selection_from: ladder/short}
  - method: sugar-3
    selection_from: sugar-3/short
    settings: &sugar {l1: 1e-3, stop_sparsity: null, pretrain_epochs: 8, finetune_epochs: 60}
    sweep: *labels
  - method: embednn-o
    selection_from: embednn-o/short
    settings: &embednn {widths: 200, anneal: true, finetune_rate: 0.02, finetune_epochs: 60}
    sweep: *labels
  - method: sugar-plus
    selection_from: sugar-plus/short
    settings: &plus {widths: *network, steps: 7000}
    sweep: *labels

  # 30 CPU seconds. Each method has six candidates here, and keeps the winner everywhere else.
  - &short
    method: supervised
    variant: short
    seeds: [0]
    settings: &brief {widths: *network, cpu_seconds: 30}
    search:
      - grid: {input_noise: [0.1, 0.3, 0.6, 1]}
      - &noise {grid: {hidden_noise: [0.15, 0.6]}}
  - <<: *short
    method: pseudo-label
    search:
      - grid: {unlabelled_weight: [0.3, 1, 3, 10]}
      - grid: {hidden_noise: [0.6]}
      - grid: {threshold: [0.95]}
  - <<: *short
    method: mean-teacher
    search: [grid: {unlabelled_weight: [30, 100, 300, 1000]}, *noise]
  - <<: *short
    method: vat
    search: [grid: {joint_batch: [true], radius: [3, 4, 5.5, 8]}, grid: {hidden_noise: [0.25, 1]}]
  - <<: *short
    method: ladder
    search:
      - grid: {rate: [0.002, 0.005, 0.01, 0.02]}
      - grid: {denoising_weights: [[300, 3, 0.03], [3000, 30, 0.3]]}
  - <<: *short
    method: sugar-3
    settings: {<<: *sugar, pretrain_epochs: 2, finetune_rate: 0.3}
    search: [grid: {pretrain_rate: [0.003, 0.01, 0.03, 0.1]}, grid: {finetune_rate: [0.1, 1]}]
  - <<: *short
    method: embednn-o  # its neighbour graph alone takes about 95 seconds
    settings: {<<: *embednn, finetune_epochs: 20, margin: 4}
    search: [grid: {pair_weight: [0.5, 1, 2, 4]}, grid: {margin: [3, 6]}]
  - <<: *short
    method: sugar-plus
    settings: {<<: *plus, steps: 1000, rate: 0.006}
    search: [grid: {warp: [0.04, 0.07, 0.1, 0.14]}, grid: {rate: [0.003, 0.012]}]

  # 300 CPU seconds. The supervised network has long stopped learning by then.
  - &long
    method: pseudo-label
    variant: long
    seeds: [0]
    selection_from: pseudo-label/short
    settings: {widths: *network, cpu_seconds: 300}
  - {<<: *long, method: mean-teacher, selection_from: mean-teacher/short}
  - {<<: *long, method: vat, selection_from: vat/short}
  - {<<: *long, method: ladder, selection_from: ladder/short}
  - <<: *long
    method: sugar-3
    selection_from: sugar-3/short
    settings: {<<: *sugar, pretrain_epochs: 25}
  - <<: *long
    method: embednn-o
    selection_from: embednn-o/short
    settings: {<<: *embednn, finetune_epochs: 700}
  - <<: *long
    method: sugar-plus
    selection_from: sugar-plus/short
    settings: {<<: *plus, steps: 24000}

  # 30 CPU seconds on the digits 0 to 5. The unlabelled rows hold none of 6 to 9, or mostly those.
  - method: supervised
    variant: other-classes
    selection_from: supervised/short
    settings: &brief-on-six
      <<: [*brief, &six {known_classes: 6, train_rows: 20000, test_rows: 6000}]
    sweep: {other_class_fraction: [0]}
  - &mixed
    method: pseudo-label
    variant: other-classes
    selection_from: pseudo-label/short
    settings: *brief-on-six
    sweep: {other_class_fraction: [0, 0.75]}
  - {<<: *mixed, method: mean-teacher, selection_from: mean-teacher/short}
  - {<<: *mixed, method: vat, selection_from: vat/short}
  - {<<: *mixed, method: ladder, selection_from: ladder/short}
  - <<: *mixed
    method: sugar-3
    selection_from: sugar-3/short
    settings: {<<: [*six, *sugar], pretrain_epochs: 5}
  - <<: *mixed
    method: embednn-o
    selection_from: embednn-o/short
    settings: {<<: [*six, *embednn], finetune_epochs: 50}
  - <<: *mixed
    method: sugar-plus
    selection_from: sugar-plus/short
    settings: {<<: [*six, *plus], steps: 2000}

  # Which part of its loss does the Ladder need? The weights are those that its search selected.
  - method: ladder
    variant: input-loss-only
    selection_from: ladder/short
    settings: {<<: &hundred {widths: *network, cpu_seconds: 100}, denoising_weights: [3000, 0, 0]}
  - method: ladder
    variant: hidden-losses-only
    selection_from: ladder/short
    settings: {<<: *hundred, denoising_weights: [0, 30, 0.3]}

  # The papers' own networks and schedules, once. The validation rows only draw the curve.
  - method: ladder
    variant: published-schedule
    seeds: [0]
    settings:
      <<: &published {labels_chosen_by: balanced, keep_best: false}
      steps: 75000  # 150 epochs
  - method: vat
    variant: published-schedule
    seeds: [0]
    settings:
      <<: *published
      widths: [1200, 600, 300, 150]
      batch_size: 64
      unlabelled_batch_size: 256
      steps: 100000
      anneal_share: 0.5
      momentum: 0.5
      noise_after_relu: true
      shared_noise: true
      probe_radius: 1e-6
      bfloat16: false  # it would round so small a probe away

profiles:
  quick:
    seeds: [0]
    settings: {train_rows: 2000, valid_rows: 300, test_rows: 1000}
    methods:
      supervised: &two {settings: {widths: [128, 64], cpu_seconds: 2}}
      pseudo-label: *two
      mean-teacher: *two
      vat: *two
      ladder: *two
      sugar-3: {settings: {widths: [200, 200, 400], pretrain_epochs: 8, finetune_epochs: 60}}
      embednn-o: {settings: {widths: 100, finetune_epochs: 10}}
      sugar-plus: {settings: {widths: [128, 64], steps: 200}}
      supervised/short: &half {settings: {cpu_seconds: 0.5}}
      pseudo-label/short: *half
      mean-teacher/short: *half
      vat/short: *half
      ladder/short: *half
      sugar-3/short: {settings: {pretrain_epochs: 1, finetune_epochs: 20}}
      embednn-o/short: {settings: {finetune_epochs: 2}}
      sugar-plus/short: {settings: {steps: 30}}
      pseudo-label/long: &skip {datasets: []}
      mean-teacher/long: *skip
      vat/long: *skip
      ladder/long: *skip
      sugar-3/long: *skip
      embednn-o/long: *skip
      sugar-plus/long: *skip
      ladder/input-loss-only: *skip
      ladder/hidden-losses-only: *skip
      vat/published-schedule: *skip
      ladder/published-schedule: *skip
