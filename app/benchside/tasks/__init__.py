"""The ways in which models are examined: the method's own, and those of published benchmarks."""
