"""Immutable values, edits and their reducers, explanations and errors. This package imports no other of ours."""
