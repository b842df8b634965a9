"""Readers and writers that turn files into plain values and back, with no database and no HTTP."""
