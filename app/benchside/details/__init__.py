"""The dialog in which a recording is given its goal, intro and a new transcript."""
