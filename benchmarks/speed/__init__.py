"""Each benchmark takes a `Setup` and yields `Figure`s."""
