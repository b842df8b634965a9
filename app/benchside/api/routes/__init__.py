"""One module for each resource. Each has a `router`, whose one tag is its heading in the reference."""
