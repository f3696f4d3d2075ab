"""The live path, threads and all. Each module is a command: `python -m benchmarks.live.NAME`."""
