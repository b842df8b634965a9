"""Recordings, their media and their goal documents."""
