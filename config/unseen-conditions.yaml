# What does best on recording blocks that no model has seen. It is laid over config.yaml.
# The results, and how these cells were chosen, are in docs/study.md.
datasets: [sensorless]
protocols: [grouped]

scalers: [standard, robust, quantile]
selectors: [all, stable24]
classifiers: [lda, smooth_svm]

extra_cells:
  # The default model, which scales for itself.
  - classifiers: [auto]
  # The same number of features, chosen without regard to the blocks.
  - scalers: [standard]
    selectors: [top24]
  # Three of the study's classifiers on the stable features.
  - scalers: [standard]
    selectors: [stable24]
    classifiers: [svm, logreg, xgboost]

custom:
  classifiers: {smooth_svm: svm}
hyperparameters:
  smooth_svm: {gamma: 0.005, C: 5}

# The inner folds hold out training blocks.
tuning:
  classifiers: [svm]
  folds: 3
  candidates: 4
  spaces:
    svm: {gamma: [0.002, 0.01], C: [1, 10]}

analyses: []
