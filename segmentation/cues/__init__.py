"""What each source of evidence says about each cell of the grid."""
