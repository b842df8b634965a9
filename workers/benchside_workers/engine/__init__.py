"""Takes up the jobs in the database and carries them out durably, on DBOS."""
