"""What is written on the picture: the name tag, the logo and the away card."""
