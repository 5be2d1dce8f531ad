from accounts import old_paths

old_paths.install()
