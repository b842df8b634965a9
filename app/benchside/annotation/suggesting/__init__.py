"""The suggest step: what its models are given, and how it is started."""
