"""What the four count models share."""
