"""The score under noise and under wrong labels."""
