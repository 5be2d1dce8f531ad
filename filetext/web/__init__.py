"""Finding the main text of a web page, without its boilerplate."""
