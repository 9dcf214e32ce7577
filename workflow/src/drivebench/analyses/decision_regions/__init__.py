"""What each classifier predicts where."""
