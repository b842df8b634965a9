"""Everything between a job and a provider: concurrency, retries, checked replies and the call log."""
