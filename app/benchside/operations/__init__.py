"""Work that crosses subjects: the pipeline, deleting for good, backups and health checks."""
