"""What was said, line by line and word by word."""
