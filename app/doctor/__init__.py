"""Looks for each piece that Downstage needs, and changes nothing."""
