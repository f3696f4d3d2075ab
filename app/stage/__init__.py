"""Backdrops, layout and the pointer: Matte -> Picture."""
