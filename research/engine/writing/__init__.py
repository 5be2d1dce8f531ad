"""From the passages that were kept to the finished report."""
