"""Data shipped in the wheel: the world pack, the sample album and the icon."""
