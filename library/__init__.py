"""All that a person has gathered: searching it, asking it, and keeping a folder in step."""
