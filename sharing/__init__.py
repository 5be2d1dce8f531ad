"""Read-only links to a report or a tracked table."""
