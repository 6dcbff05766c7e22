# Adds two columns to Table 3. Run it with `sugar run compare.yaml`, then `sugar plot compare`.
extends: table3
title: Two simple classifiers beside Table 3
datasets: [rectangles, mnist-basic]      # leave this out for all eight sets
methods:
  - method: nearest_mean.py:NearestMean
    search:
      - grid: {components: [10, 40]}
  - method: sklearn.neighbors.KNeighborsClassifier
    name: k-NN
    search:
      - grid: {n_neighbors: [1, 5]}
