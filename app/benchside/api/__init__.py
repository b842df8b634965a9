"""The JSON API: a thin way in for scripts, over the same services and access rules as the pages."""
