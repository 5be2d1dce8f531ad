"""Everything that handles prose. It knows nothing of Django."""
