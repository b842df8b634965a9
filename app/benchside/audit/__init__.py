"""Whether a project's items can be guessed, and redrawing those that can."""
