"""What a run remembers, and what it found changed."""
