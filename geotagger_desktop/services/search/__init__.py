"""The parts of `SearchService`: parsing the text, matching words, and ranking by embeddings."""
