"""Running the engine's jobs: their leases, their journals and the process that holds them."""
