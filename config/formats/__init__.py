"""Dates and times in admin, on the 24-hour clock of the other pages."""
