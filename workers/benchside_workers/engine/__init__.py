"""What a running job knows of itself: which attempt it is, and how to report progress."""
