"""Finding copies and bursts from pixels: hashing, candidate search, pair verification and ranking."""
