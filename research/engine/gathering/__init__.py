"""Searching, reading and keeping: one loop and one notebook, with two drivers."""
