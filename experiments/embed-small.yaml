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

  # The rates fall with the squared length of a row, which is 1 in text.
  - method: nn
    settings: {widths: 50, anneal: true, finetune_epochs: 2}
    search:
      - grid: {finetune_decay: [0.01, 0.1], finetune_rate: [0.003, 0.01, 0.03]}
    per_dataset:
      text: {search: [grid: {finetune_decay: [0.01, 0.001], finetune_rate: [0.1, 0.03, 0.3]}]}

  - method: embednn-o
    settings: {widths: 50, anneal: true, margin: 2, finetune_decay: 0.01}
    per_dataset:
      g50c:
        settings: {finetune_rate: 0.003, finetune_epochs: 4, finetune_decay: 0.1}
        search: [grid: {neighbours: [50, 10], pair_weight: [3, 1, 10]}]
      text:
        settings: {finetune_rate: 0.1, finetune_epochs: 6}
        search: [grid: {neighbours: [20, 50], pair_weight: [1, 0.3, 2]}]
      uspst:
        settings: {finetune_rate: 0.02, finetune_epochs: 12, margin: 3}
        search: [grid: {neighbours: [5, 10], pair_weight: [1, 0.3, 2]}]

profiles:
  quick:
    sweep: {split: [0]}
    methods:
      tsvm: {settings: {basis_rows: 1000, components: 300}}
