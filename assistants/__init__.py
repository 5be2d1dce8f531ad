"""The research server for assistants, over HTTP and stdio, and the OAuth that opens it."""
