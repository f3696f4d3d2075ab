"""What the papers' methods share. Each method's own idea is in `segmentation.methods`."""
