"""People's decisions about items."""
