"""Speed, memory and quality figures."""

import app  # noqa: F401  Before NumPy, whose threads it limits.
