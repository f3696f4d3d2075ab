"""Makes every fitted number in the project, from the training material and drawn casts alone."""
