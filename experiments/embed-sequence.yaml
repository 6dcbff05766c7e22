title: "Pairs from a sequence: slowly turning digits, with 300 labelled frames"

datasets: [mnist-turning]
seeds: [0, 1, 2]
settings: {labels: 300, valid_rows: 1000, widths: [200, 100], anneal: true, finetune_epochs: 80}

# Four candidates each.
methods:
  - method: nn
    settings: {finetune_epochs: 20}
    search:
      - grid: {finetune_rate: [0.01, 0.03], finetune_decay: [0, 0.01]}

  - method: embednn-o
    variant: consecutive-frames
    settings: {pair_source: sequence, margin: 2}
    search: &search
      - grid: {finetune_rate: [0.012, 0.025], pair_weight: [1, 3]}

  - method: embednn-o
    variant: nearest-neighbours
    settings: {margin: 2}
    search: *search

profiles:
  quick:
    seeds: [0]
    settings: {test_rows: 2000, finetune_epochs: 12}
    methods:
      embednn-o/nearest-neighbours: {datasets: []}  # its graph would take most of the time

table: {rows: [dataset, labels, valid_labels], columns: method, baseline: nn}
