"""Frozen sets of items, and exports."""
