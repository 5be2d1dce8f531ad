"""What the workers do: sending and polling vendors' jobs, and running the engine's."""
