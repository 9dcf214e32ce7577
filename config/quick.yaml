# The whole report from a stratified sample of the real data. It is laid over config.yaml.
sample: 2200
splits: {folds: 3}

extra_cells:
  - protocols: [shuffled]
    scalers: [standard]
    selectors: [pca95, pca99, rfe10, rfe25]
    classifiers: [knn, xgboost]
  - protocols: [shuffled]
    scalers: [raw]
    selectors: [top1, top2, top3, top5, top10, top48]
    classifiers: [xgboost]

analyses: [timing]

hyperparameters:
  rfe: {step: 13}
