"""Removes administrative numbers and suffixes from GeoNames' names."""

import re

_ADMINISTRATIVE_AFFIX = re.compile(
    r"^(?:Paris|Lyon|Marseille) \d\d (?=\D)|^.+ \(Kreis \d+\) / |(?<=\w{3})(?:-shi|-si| Shi)$"
)


def simplify_place_name(name: str) -> str:
    """Return `name` as people write it: "Paris 07 Palais-Bourbon" gives "Palais-Bourbon", and "Nara-shi" "Nara"."""
    return _ADMINISTRATIVE_AFFIX.sub("", name)
