"""XGBoost's training time on each feature set."""
