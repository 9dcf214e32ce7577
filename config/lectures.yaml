# The lectures' classifiers on generated data with two features. The gallery of decision regions
# is in reports/index.html. It is laid over config.yaml.
datasets: [separable, xor, moons, circles, gaussians]
protocols: [shuffled]
scalers: [standard]
selectors: [all]

# One or two of most families. Any other name from `drivebench list` can be added.
classifiers: [perceptron, lda, naive_bayes, qda, nn1, knn, lvq, svm, tree, random_forest, adaboost,
              deep_mlp]
extra_cells: []

analyses: [decision_regions]

# On so few rows, loading the compiled kernels takes longer than they save.
engine: library
