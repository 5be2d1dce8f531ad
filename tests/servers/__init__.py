"""Real programs that tests and benchmarks start on loopback."""
