"""Threads, hand-offs, the output clock and health."""
