"""From lines of a transcript to suggested spans."""
