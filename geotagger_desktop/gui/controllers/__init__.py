"""The actions of an open directory, and the objects that carry them out."""
