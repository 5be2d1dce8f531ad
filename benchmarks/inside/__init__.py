"""Code that needs a site's models and keys. `Site.inside` runs it in a process of its own."""
