"""The icon, the built-in backgrounds and the sample deck, all drawn by this project."""
