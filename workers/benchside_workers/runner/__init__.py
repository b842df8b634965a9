"""Takes up the jobs in the database and runs them durably, on DBOS."""
