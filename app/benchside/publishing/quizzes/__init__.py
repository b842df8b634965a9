"""The human baseline: links at which people answer a sample of a release, as models are asked it."""
