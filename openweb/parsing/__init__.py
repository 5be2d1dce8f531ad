"""Turns downloaded bytes into a `Page`, in child processes.

Other code imports only `pool` and `causes`. The rest loads large parsers, and runs in a child.
"""
