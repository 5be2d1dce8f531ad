"""Paid jobs under random kills, judged by the simulator's own count."""
