"""Measurements of Nightbrief as real processes. Run them from the checkout."""
