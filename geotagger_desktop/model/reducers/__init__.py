"""Pure functions that apply an edit to `Metadata`. An automatic edit changes only empty or automatic values."""
