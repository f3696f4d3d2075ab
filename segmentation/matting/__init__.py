"""From a mask on the grid to a soft matte at full resolution."""
