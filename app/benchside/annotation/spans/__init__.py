"""Labelled stretches of a recording, and how they stay on their words."""
