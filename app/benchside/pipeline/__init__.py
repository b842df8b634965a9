"""The steps that lead from a transcript to questions, and starting them in turn."""
