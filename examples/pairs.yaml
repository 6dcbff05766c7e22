# Scores a method that learns from pairs, beside PCA. Run it with `sugar run pairs.yaml`.
datasets: [mnist-basic]
settings: {given_pairs: 1000, train_rows: 2000, test_rows: 2000}
methods: [whitening.py:PairWhitening, pca]
