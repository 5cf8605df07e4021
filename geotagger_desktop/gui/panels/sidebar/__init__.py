"""The left column: the trees of folders, places, tags and collections, the trips, and the timeline."""
