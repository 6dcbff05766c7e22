title: "The defaults of sugar fit beside scikit-learn, with few labels"

# Each seed draws its own test rows and labels. No method gets validation labels, and all get the
# scaling that `sugar fit` would choose.
data:
  digits: &table {scikit_learn: digits, test_fraction: 0.3, valid_fraction: 0, scaling: auto}
  wine: {<<: *table, scikit_learn: wine}
  breast-cancer: {<<: *table, scikit_learn: breast_cancer}

seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
sweep: {label_fraction: [0.05, 0.2]}

# Each method has one set of settings for all tables. They were tuned on other splits of the same
# tables, with another scaling: the best of 36 candidates for MLPClassifier, of 38 for
# LabelSpreading and of a dozen for sugar-plus. See docs/tuning.md.
# Logistic regression keeps its default penalty, which scikit-learn 1.10 renames.
methods:
  - sugar-blend
  - sugar-plus
  - sugar-auto
  - method: sklearn.linear_model.LogisticRegression
    settings: {max_iter: 1000}
  - method: sklearn.neural_network.MLPClassifier
    settings: {alpha: 1.0, max_iter: 1000}
  - method: sklearn.semi_supervised.LabelSpreading
    settings: {kernel: knn, n_neighbors: 16, alpha: 0.05, max_iter: 200}

profiles:
  quick: {seeds: [0]}

table: {rows: [dataset, label_fraction], columns: method, baseline: LogisticRegression}
