"""The details panel: a job computes the selection's `summary`, and `panel` shows it as editable fields."""
