"""What is kept between runs: settings, presets, the user's backgrounds, room scans and the log."""
