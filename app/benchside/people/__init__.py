"""Who is in a project, and in which role."""
