"""Labelled stretches of a recording."""
