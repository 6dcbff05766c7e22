title: "Semi-supervised embedding: test error on the three small sets"

datasets: [g50c, text, uspst]
sweep: {split: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]}

# The mean squared distance between two rows is 106, 2 and 121. Each γ is about half its inverse.
per_dataset:
  g50c: {settings: {gamma: 0.005}}
  text: {settings: {gamma: 0.25}}
  uspst: {settings: {gamma: 0.004}}

# Every method gets six candidates on each split, scored by cross-validation on its 50 labels.
methods:
  - method: svm
    per_dataset:
      g50c: {search: [grid: {gamma: [0.00125, 0.005, 0.02], c: [3, 100]}]}
      text: {search: [grid: {gamma: [0.06, 0.25, 1], c: [10, 100]}]}
      uspst: {search: [grid: {gamma: [0.001, 0.004, 0.016], c: [10, 100]}]}

  - method: tsvm
    settings: {components: 500}
    search:
      - grid: {c: [1, 10, 100], unlabelled_weight: [0.1, 1]}
    per_dataset:
      # Here C = 1 is far too weak, and γ matters more than the weight of the unlabelled rows.
      uspst: {search: [grid: {gamma: [0.004, 0.008, 0.016], c: [10, 100]}]}

  - method: lapsvm
    settings: {neighbours: 50, laplacian_power: 5, c: 1e4}
    search:
      - grid: {laplacian_power: [2, 5, 8], graph_weight: [100, 1e4]}
    per_dataset:
      # With ten classes, each has fewer rows and needs a finer graph.
      uspst:
        settings: {neighbours: 10, laplacian_power: 2}
        search: [grid: {laplacian_power: [2, 3, 4], graph_weight: [100, 1e4]}]

  - method: label-propagation
    settings: {heat: 0.25}
    search:
      - grid: {neighbours: [5, 20], heat: [null, 0.25, 0.12]}
    per_dataset:
      # Its neighbours' distances vary more, so less heat would cut the graph apart.
      uspst: {search: [grid: {neighbours: [5, 10], heat: [null, 0.5, 0.25]}]}

  # The rates fall with the squared length of a row, which is 1 in text. The two-class sets gain
  # from a strong decay, which is applied once an epoch, so their epochs are short.
  - method: nn
    settings: {widths: 50, anneal: true}
    per_dataset:
      g50c:
        settings: &short {epoch_steps: 100, finetune_epochs: 10}
        search: [grid: {finetune_decay: [1, 0.1], finetune_rate: [0.003, 0.001, 0.01]}]
      text:
        settings: *short
        search: [grid: {finetune_decay: [0.01, 0.05], finetune_rate: [0.1, 0.03, 0.3]}]
      uspst:
        settings: {finetune_epochs: 2}
        search: [grid: {finetune_decay: [0.01, 0.1], finetune_rate: [0.003, 0.01, 0.03]}]

  - method: embednn-o
    settings: {widths: 50, anneal: true, margin: 3}
    per_dataset:
      g50c:
        settings: {epoch_steps: 100, finetune_epochs: 20, finetune_rate: 0.001, finetune_decay: 2}
        search: [grid: {neighbours: [20, 10], pair_weight: [5, 3, 10]}]
      text:
        settings: {epoch_steps: 100, finetune_epochs: 20, finetune_rate: 0.05, margin: 5}
        search: [grid: {neighbours: [20], finetune_decay: [0.1, 0.06], pair_weight: [0.2, 0.1, 0.3]}]
      uspst:
        settings: {finetune_epochs: 12, finetune_rate: 0.02, finetune_decay: 0.01}
        search: [grid: {neighbours: [5, 10], pair_weight: [1, 0.3, 2]}]

profiles:
  quick:
    sweep: {split: [0]}
    methods:
      tsvm: {settings: {basis_rows: 1000, components: 300}}
