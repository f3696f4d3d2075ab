"""Makes every fitted number in the project, from the training material and drawn casts alone."""

import app  # noqa: F401  Before NumPy, whose threads it limits.
