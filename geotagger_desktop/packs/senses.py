"""The `senses` column of the world pack's `place_words` part."""

from enum import IntFlag


class WordSense(IntFlag):
    """The categories under which dictionaries and name lists contain a spelling."""

    WORD = 1
    PERSON = 2
    PLACE = 4
    IDIOM = 8
    """A phrase that contains a place name but means something else: "Brussels sprouts", "Jack London"."""
