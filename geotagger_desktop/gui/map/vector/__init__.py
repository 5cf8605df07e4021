"""Streets from installed vector tiles, drawn in a worker process."""
