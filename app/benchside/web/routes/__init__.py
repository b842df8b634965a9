"""One module for each folder of templates. A route loads, checks access, calls a service and renders."""
