"""RealSense cameras and their files."""
