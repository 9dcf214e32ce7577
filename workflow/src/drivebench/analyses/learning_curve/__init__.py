"""The score and the times against the number of training rows."""
