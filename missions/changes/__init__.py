"""What a run remembers, what it found changed, and how the home page shows that."""
