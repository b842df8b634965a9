"""Projects and their people: accounts, members, labels, the activity log and the hosting policy."""
