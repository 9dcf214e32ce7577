# Every built-in classifier on the drive data, in shuffled folds and with recording blocks held out.
# The results are in docs/study.md.
datasets: [sensorless]
protocols: [shuffled, grouped]
selectors: [all]

# One scaler each. Weighted sums and kernels get standard units.
scalers: [standard]
classifiers: [logreg, perceptron, lda, svm_linear, svm, svm_poly, svm_sigmoid, mlp, deep_mlp]

extra_cells:
  # Distances get min-max, which shrinks the heavy-tailed features.
  - scalers: [minmax]
    classifiers: [knn, nn1, nearest_centroid, lvq, kmeans_labelled, som_labelled, rbf_network]
  # Trees and class densities need no scaler.
  - scalers: [raw]
    classifiers: [naive_bayes, qda, gmm_bayes, tree, random_forest, adaboost, gradient_boosting,
                  xgboost, voting]
  # The best model that other papers quote.
  - protocols: [shuffled]
    scalers: [minmax]
    selectors: [rfe25]
    classifiers: [knn]

analyses: [tree_rules, tree_pruning, loss_curves, histograms]
