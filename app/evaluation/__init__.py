"""Scores methods on recordings that have truth."""
