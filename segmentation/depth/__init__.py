"""What depth says by itself: surfaces, holes and shadows, and depth from two views."""
