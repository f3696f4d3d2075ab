"""The product: source -> segmenter -> stage -> output, and the window and commands over them."""

import os

from platformdirs import user_cache_path

# Before Numba is imported: it would otherwise cache compiled kernels inside the installation.
os.environ.setdefault("NUMBA_CACHE_DIR", str(user_cache_path("downstage", False) / "kernels"))
# Before NumPy is: for matrices this small, more threads would only spin on the call's cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
