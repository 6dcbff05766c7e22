title: Two simple classifiers beside SUGAR
datasets: [mnist-basic]
seeds: [0, 1, 2]
settings: {labels: 500, train_rows: 2000, test_rows: 5000}
methods:
  - method: nearest_mean.py:NearestMean
    search:
      - grid: {components: [10, 40]}
  - method: sklearn.neighbors.KNeighborsClassifier
    name: k-NN
    search:
      - grid: {n_neighbors: [1, 5]}
  - method: sugar
    settings: {widths: 100, pretrain_epochs: 5}
    search:
      - grid: {finetune_rate: [0.1, 0.3]}
table: {rows: dataset, columns: method, baseline: sugar}
