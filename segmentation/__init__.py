"""Frame -> Matte. No files, threads, devices or Qt."""
