"""Recordings, their media files and their uploads."""
