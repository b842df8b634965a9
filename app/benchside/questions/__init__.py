"""Items and their revisions."""
