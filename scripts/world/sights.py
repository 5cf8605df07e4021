"""Builds the world pack's sights from Wikipedia, and reports the landmarks whose positions it contradicts."""

import gc
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from geotagger_desktop.geo.gazetteer import Gazetteer
from geotagger_desktop.geo.place_table import PlaceKind
from geotagger_desktop.geo.sight_table import Sight, SightRole, build_sight_columns, select_parent_rows
from geotagger_desktop.model.location import Point
from geotagger_desktop.model.names import fold_name, split_words
from geotagger_desktop.packs.columns import StringTable
from geotagger_desktop.packs.format import PackMetadata, write_pack
from geotagger_desktop.packs.world import WorldPack
from scripts.world.sources import GEONAMES_CREDIT, RESOURCES, Sources, read_list, split_cell
from scripts.world.wikipedia import Article, compute_flat_distance_km, is_rounded, read_articles

WIKIPEDIA_CREDIT = "Sights: the contributors of English Wikipedia, by way of Zulko/landnotes, CC BY-SA 4.0"
MAX_SIGHT_COUNT = 250_000
MIN_ALIAS_IMPORTANCE = 4.3
MIN_UNCATEGORIZED_BYTES = 9000
UNKNOWN_KIND_PENALTY = 0.4
MAX_LANDMARK_MATCH_KM = 30
MAX_SPREAD_KM = 200
EXCLUDED_CATEGORIES = {"city", "town", "village", "settlement", "event", "country", "adm1st", "adm2nd", "adm3rd"}
EXCLUDED_TITLE = re.compile(
    r"^(?:\d{4}\b|List|Listed|Grade I|National Register|Battle|Siege|Treaty|History|Geography|Embassy|Canton of"
    r"|[KWC][A-Z]{2,3}\b)|\b(?:[Ss]chools?|Academy|District|County|Township|Municipality|Province|Parish$|[Dd]iocese"
    r"|Archdiocese|constituency|electoral|ward|[Mm]assacre|attacks?|bombings?|shootings?|earthquake|disaster|crash"
    r"|accident|fire|riots?|Flight|Murder|Killing|Death|Operation|War$|meridian|parallel|Company|Corporation|Inc|Group"
    r"|Championships?|Olympics|Festival|F\.C|FC|Council|Department|Ministry|Empire|Kingdom of|Republic|USS|HMS)\b"
)
NOT_SUBLOCATION_TITLE = re.compile(
    r"(?i)\b(?:metro|métro|subway|tube|mrt|lrt|line|u-bahn|tram|bus|power|generating|police|fire|air|radio|pumping"
    r"|former|old|proposed|range|ridge|massif|mountains|hills|college|university)\b|^\d|^one |\(.*\d{4}"
)
"""Underground stations, utilities, elongated features, addresses, and buildings that may no longer exist."""
MAINLINE_STATION = re.compile(r"railway station$|Hauptbahnhof$|^Gare |(?:Union|Central) Station$")


class SightKind(NamedTuple):
    radius_km: float
    min_sublocation_bytes: float = math.inf
    """The article length from which a position within `radius_km` is named after the sight."""


KINDS_BY_CATEGORY = {
    "mountain": SightKind(0.08, 1500),
    "railwaystation": SightKind(0.1),
    **dict.fromkeys(("landmark", "building", "church", "pass"), SightKind(0.2)),
    **dict.fromkeys(("waterbody", "isle", "island", "airport", "forest", "glacier"), SightKind(1)),
}
UNKNOWN_KIND = SightKind(0.3)


class SightClassifier:
    """Infers the kind of an article's subject from the last or first word of its name, or else from its category."""

    def __init__(self) -> None:
        self._kinds: dict[tuple[str, str], SightKind] = {}
        for record in read_list("sight_kinds.csv"):
            kind = SightKind(float(record["radius_km"]), float(record["min_sublocation_bytes"] or "inf"))
            for column in ("last_words", "first_words"):
                self._kinds |= {(column, word): kind for word in record[column].split()}

    def create_sight(self, article: Article) -> Sight | None:
        """Return None unless `article` is probably about something that can be visited."""
        if article.category in EXCLUDED_CATEGORIES or not (words := split_words(name := article.name)):
            return None
        # "Church of St Mary" is a church, but "Church Stretton" is not.
        is_modifier = ("last_words", words[0]) in self._kinds and words[1:2] != ["of"]
        head_word = words[words.index("of", 1) - 1] if "of" in words[1:] else words[-1]
        named_kind = self._kinds.get(("last_words", head_word)) if len(words) > 1 else None
        named_kind = named_kind or (None if is_modifier else self._kinds.get(("first_words", words[0])))
        kind = named_kind or KINDS_BY_CATEGORY.get(article.category)
        if (not kind and article.byte_count < MIN_UNCATEGORIZED_BYTES) or EXCLUDED_TITLE.search(name):
            return None
        is_unknown = not named_kind and (not kind or article.category == "landmark")
        kind = kind or UNKNOWN_KIND
        point, spread_km = article.compute_position()
        if spread_km > MAX_SPREAD_KM:
            return None
        is_sublocation = (
            article.byte_count >= kind.min_sublocation_bytes
            and spread_km <= 2 * kind.radius_km
            and not is_rounded(point)
            and (words[0] not in ("mount", "mont", "monte") or article.category == "mountain")
            and not NOT_SUBLOCATION_TITLE.search(article.title)
            and (head_word != "station" or bool(MAINLINE_STATION.search(name)))
            # Without a category, "Palm Beach, Queensland" or "Barnard Castle, Durham" may be a settlement.
            and (bool(article.category) or "," not in article.title)
        )
        radius_km = kind.radius_km if is_sublocation else max(kind.radius_km, min(spread_km, 5), is_rounded(point))
        importance = 1.2 * math.log10(max(article.byte_count, 100)) - 1.2 - UNKNOWN_KIND_PENALTY * is_unknown
        return Sight(name, *point, radius_km, importance, SightRole(is_sublocation))


def build_part(sources: Sources) -> None:
    gc.disable()  # Collections would traverse a million live records, and double the run time.
    gazetteer, classifier = WorldPack(RESOURCES / "world").gazetteer, SightClassifier()
    candidates = filter(None, map(classifier.create_sight, read_articles(sources.directory / "wikipedia")))
    sights = _remove_duplicates(sorted(candidates, key=lambda sight: -sight.importance), gazetteer)[:MAX_SIGHT_COUNT]
    sights.sort(key=lambda sight: sight.lat)
    parent_rows = select_parent_rows(gazetteer.reverse_geocode_rows(*np.array([sight[1:3] for sight in sights]).T))
    aliases = dict.fromkeys(_generate_aliases(gazetteer))
    print(f"{len(sights)} sights, {sum(sight.role for sight in sights)} of them sublocations; {len(aliases)} aliases")
    sights += [
        Sight(name, gazetteer.lats[row], gazetteer.lons[row], 0, gazetteer.importance[row], SightRole.ALIAS)
        for name, row in aliases
    ]
    columns = build_sight_columns(sights, np.r_[parent_rows, [row for _, row in aliases]])
    credits = (WIKIPEDIA_CREDIT, GEONAMES_CREDIT, "Local names of landmarks: model-written")
    write_pack(
        RESOURCES / "world" / "sights",
        PackMetadata(kind="world", name="sights", licence="CC-BY-SA-4.0", credits=credits),
        {**columns, "names": StringTable.from_strings(sight.name for sight in sights)},
    )
    gc.enable()


def _remove_duplicates(sights: Iterable[Sight], gazetteer: Gazetteer) -> list[Sight]:
    """Return the `sights` that repeat neither an earlier one nor a gazetteer place, and report on the landmarks."""
    rows_by_key: defaultdict[str, list[int]] = defaultdict(list)
    spellings = gazetteer.string_columns["spellings"]
    for index, entry in enumerate(gazetteer.arrays["spelling_entries"].tolist()):
        rows_by_key[spellings[index]].append(entry >> 1)
    points = list(map(Point, gazetteer.lats.tolist(), gazetteer.lons.tolist(), strict=True))
    radii_km, kinds = gazetteer.radii_km.tolist(), gazetteer.kinds.tolist()
    landmark_matches: defaultdict[int, list[tuple[float, Point]]] = defaultdict(list)
    distinct: dict[tuple[str, float, float], Sight] = {}
    for sight in sights:
        key, point, is_duplicate = fold_name(sight.name), Point(sight.lat, sight.lon), False
        for row in rows_by_key.get(key, ()):
            distance_km = compute_flat_distance_km(point, points[row])
            is_duplicate |= distance_km <= radii_km[row] + 2
            is_comparable = kinds[row] == PlaceKind.LANDMARK and key == fold_name(gazetteer.names[row])
            if is_comparable and distance_km <= MAX_LANDMARK_MATCH_KM + radii_km[row]:
                is_duplicate = True
                if not is_rounded(point):
                    landmark_matches[row].append((distance_km, point))
        if not is_duplicate:
            distinct.setdefault((key, round(sight.lat, 2), round(sight.lon, 2)), sight)
    confirmed_count = 0
    for row, matches in landmark_matches.items():
        distance_km, point = min(matches)
        confirmed_count += distance_km <= radii_km[row]
        if distance_km > radii_km[row]:
            position = f"{point.lat:.4f},{point.lon:.4f}"
            print(
                f"{gazetteer.names[row]} ({radii_km[row]:.2f} km): Wikipedia has {position}, {distance_km:.2f} km away"
            )
    print(f"Wikipedia confirms {confirmed_count} of the {len(landmark_matches)} landmarks that it has")
    return list(distinct.values())


def _generate_aliases(gazetteer: Gazetteer) -> Iterator[tuple[str, int]]:
    """Yield (name, row) for the gazetteer places that are also found by single terms and with typing errors."""
    is_indexed = (gazetteer.importance >= MIN_ALIAS_IMPORTANCE) | (gazetteer.kinds >= PlaceKind.DISTRICT)
    for row in np.flatnonzero(is_indexed).tolist():
        yield gazetteer.names[row], row
    for pattern, name_column, alias_column in (
        ("landmarks*.csv", "name", "other_names"),
        ("local_names.csv", "landmark", "local_names"),
    ):
        for record in read_list(pattern):
            rows = gazetteer.find_rows_by_name(fold_name(record[name_column]))
            rows = rows[gazetteer.kinds[rows] == PlaceKind.LANDMARK].tolist()
            rows = [row for row in rows if record.get("country") in (None, gazetteer.get_country_code(row))]
            if len(rows) == 1:
                yield from ((name, rows[0]) for name in split_cell(record[alias_column]))
