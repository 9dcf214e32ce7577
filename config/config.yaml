# The case study of Grüner et al. (2020). Every key is described in docs/config.md.
datasets: [sensorless]
seed: 0

# Figure 1. With no `protocols` key, these cells run in shuffled folds, as published, and with whole
# recording blocks held out.
scalers: [raw, minmax, standard]
selectors: [all]
classifiers: [mlp, svm, knn, logreg, xgboost]

extra_cells:
  # Feature selection.
  - protocols: [shuffled]
    scalers: [standard]
    selectors: [pca95, pca99, rfe10, rfe25]
  - protocols: [shuffled]
    scalers: [minmax]
    selectors: [pca95, pca99, rfe10, rfe25]
    classifiers: [knn]
  # Figure 3.
  - protocols: [shuffled]
    scalers: [raw]
    selectors: [top1, top2, top3, top4, top5, top6, top7, top8, top9, top10,
                top12, top16, top24, top36, top48]
    classifiers: [xgboost]

# `timing` is Figure 2. The others judge each classifier's best cell by more than its accuracy.
analyses: [timing, robustness, learning_curve, importance]

# The paper's own settings are unknown. These are the lecture's, or else the library's defaults.
hyperparameters:
  mlp: {hidden_layer_sizes: [20, 20], activation: relu, solver: adam, max_iter: 1000}
  svm: {kernel: rbf, gamma: auto, C: 1}
  knn: {n_neighbors: 5}
  logreg: {C: 1.0, max_iter: 100}
  xgboost: {n_estimators: 100, max_depth: 3, learning_rate: 0.1}
  rfe: {step: 5}
  timing: {rounds: 125}
