"""What every page shares: guards, access rules and rendering."""
