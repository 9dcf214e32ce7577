"""Bearing faults in vibration recordings, and how little a score says of an unseen bearing."""
