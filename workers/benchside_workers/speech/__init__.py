"""From a recording’s prepared sound to timed lines of text."""
