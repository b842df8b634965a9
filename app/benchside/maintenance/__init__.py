"""Backing a home up, restoring it, and checking its health."""
