"""Settings, errors, paths, text and times, which every other package uses."""
