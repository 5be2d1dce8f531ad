"""Accepting jobs, following them up, ending, storing and erasing them."""
