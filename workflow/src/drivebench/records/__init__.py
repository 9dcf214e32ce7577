"""What the stages hand to each other, and how it lies on disk."""
