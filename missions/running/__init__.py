"""Starting a mission's runs, moving them on and ending them."""
