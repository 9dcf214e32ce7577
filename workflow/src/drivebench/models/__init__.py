"""What a cell is made of: scalers, selectors and classifiers, and the pipeline of the three."""
