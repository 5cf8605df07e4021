"""Infrastructure that knows nothing about photos: directories, atomic files, logging and child processes."""
