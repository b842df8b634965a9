"""What happened: scenes, clip states and the reconciled timeline."""
