"""Filling tracked tables and comparing watched pages. It imports no Django."""
