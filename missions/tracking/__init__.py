"""A mission's tracked table and watched pages."""
