"""What the forms, routes, admin pages and tasks of every app share."""
