"""What a decision tree has learnt."""
