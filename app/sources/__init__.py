"""Cameras, recordings and the demo. Each delivers Frames."""
