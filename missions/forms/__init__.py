"""The forms for a mission and for its consent."""
