"""Turns files into text, for notes and for the engine. It imports no Django.

`converters` gives a whole document as Markdown. `pool` reads PDFs and foreign pages in child
processes, and `web` finds a page's main text there.
"""
