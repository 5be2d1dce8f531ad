"""Comparing sentences with the pages that they cite. It imports no Django."""
