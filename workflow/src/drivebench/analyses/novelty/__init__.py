"""Whether a class that training never saw is noticed as unfamiliar."""
