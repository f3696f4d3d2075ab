"""The per-pixel work, and the two launchers that run it.

A kernel is a plain function `kernel(y, x, *arrays_and_numbers)` for one pixel, 2x2 quad or cell.
It may call other plain functions. `cpu.py` runs it in a vectorised loop and `cuda.py` in a grid.
"""
