"""The speaker's hands, found on the coarse grid by their skin, and what they signal."""
