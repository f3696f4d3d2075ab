"""Eight published methods. `baseline.py` holds what they share."""
