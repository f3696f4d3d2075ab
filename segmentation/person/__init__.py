"""Where there are people: what the networks say, carried from frame to frame."""
