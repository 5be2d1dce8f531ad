"""Our own research loop. It takes its model, search sources and page reader as arguments."""
