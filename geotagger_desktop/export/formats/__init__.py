"""The format writers. Each is a function that writes a job's items to a path, and is listed in `registry`."""
