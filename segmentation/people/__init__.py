"""Speaker lock: who is in the picture, where their heads are, and who is shown."""
