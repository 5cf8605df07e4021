"""Matches photos to the names of their Google Takeout records.

A record is named IMG.jpg.json or IMG.jpg.supplemental-metadata.json, truncated to 46 characters before .json. For a
duplicate name such as IMG(1).jpg, the counter precedes .json. An edited copy shares the record of its original.
"""

import re
import unicodedata
from collections.abc import Iterable

_MAX_BASE_LENGTH = 46
_SUFFIX = "supplemental-metadata"
_COUNTER_PATTERN = re.compile(r"(.*?)(\(\d+\))?", re.DOTALL)
# Model-written. Google translates the suffix into the account's language.
_EDIT_SUFFIXES = (
    "edited|effects|smile|mix|bearbeitet|modifié|ha editado|editado|editada|editat|modificato|bewerkt|edytowane|"
    "redigert|redigerad|redigeret|muokattu|upraveno|upravené|szerkesztve|düzenlendi|diedit|измененный|изменено|"
    "змінено|編集済み|已编辑|已編輯|编辑|편집됨|수정됨"
)
# After a camera's counter, any suffix of one to three words marks a derived copy.
_EDIT_SUFFIX_PATTERN = re.compile(rf"-(?:{_EDIT_SUFFIXES})$|(?<=\d{{3}})-[^\d\s()._-]+(?: [^\d\s()._-]+){{0,2}}$")


class TakeoutNameIndex:
    def __init__(self, json_names: Iterable[str]) -> None:
        self._names: dict[tuple[str, str], str] = {}
        for name in json_names:
            base, counter = _split_counter(_normalize_name(name)[: -len(".json")])
            prefix, dot, suffix = base.rpartition(".")
            self._names.setdefault((base, counter), name)
            if dot and _SUFFIX.startswith(suffix):
                self._names.setdefault((prefix, counter), name)

    def find_json_name(self, photo_name: str) -> str | None:
        """Return the name of the record for the file name `photo_name`, or None."""
        if not self._names:
            return None
        full_stem, _, extension = _normalize_name(photo_name).rpartition(".")
        stem, counter = _split_counter(full_stem)
        if name := self._names.get((f"{full_stem}.{extension}", "")):
            return name
        original_stem = _EDIT_SUFFIX_PATTERN.sub("", stem)
        for candidate_stem, candidate_counter in (
            (stem, counter),
            (full_stem, ""),
            _split_counter(original_stem + counter),
        ):
            for base in (
                f"{candidate_stem}.{extension}",
                f"{candidate_stem}.{extension}"[:_MAX_BASE_LENGTH],
                candidate_stem,
            ):
                if name := self._names.get((base, candidate_counter)):
                    return name
        return None


def _normalize_name(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()


def _split_counter(text: str) -> tuple[str, str]:
    match = _COUNTER_PATTERN.fullmatch(text)
    assert match
    return match[1], match[2] or ""
