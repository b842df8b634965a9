"""What may leave the machine, and deleting a recording for good."""
