"""Projects, their members and their label schemes."""
