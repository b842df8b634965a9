"""Labelling a stretch for practice, and seeing where one differs from its agreed spans."""
