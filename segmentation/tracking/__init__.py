"""Which people are shown, and what they hold."""
