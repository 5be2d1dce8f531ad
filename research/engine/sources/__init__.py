"""The places where the engine searches."""
