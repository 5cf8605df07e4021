"""Parses GPS track files.

`reading` detects the format from the content, one parser per format extracts the timed points, and `builder` validates
and sorts them.
"""
