"""The pages, a thin layer over the services."""
