"""People, their passwords and their sign-ins."""
