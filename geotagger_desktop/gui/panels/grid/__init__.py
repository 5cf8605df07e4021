"""The thumbnail grid: `layout` computes its geometry, `painter` draws the visible part, and `view` handles input."""
