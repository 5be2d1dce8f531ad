"""The outside web: downloading behind the address guard, and reading what comes back."""
