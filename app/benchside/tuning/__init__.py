"""Replacing a project's prompts, and trying a wording out before that."""
