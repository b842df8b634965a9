"""Pure functions over questions and answers."""
