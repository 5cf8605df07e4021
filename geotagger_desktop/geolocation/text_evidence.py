"""Converts the place names in a photo's texts to location evidence."""

from geotagger_desktop.geo.gazetteer import Gazetteer
from geotagger_desktop.geolocation.evidence import LocationEvidence
from geotagger_desktop.geolocation.text_sources import TextSource
from geotagger_desktop.model.explanations import create_explanation
from geotagger_desktop.packs.format import PackDirectory
from geotagger_desktop.packs.geoparser import Geoparser, TextKind, Toponym
from geotagger_desktop.packs.senses import WordSense
from geotagger_desktop.packs.word_usage import WordUsage


class TextEvidenceExtractor:
    """Geoparses texts, and interns the evidence per text and per toponym."""

    def __init__(self, gazetteer: Gazetteer, usage: PackDirectory) -> None:
        self._gazetteer, self._usage = gazetteer, WordUsage(usage)
        self._geoparser = Geoparser(gazetteer, self._usage)
        self._evidence_by_text: dict[tuple[TextSource, str], tuple[LocationEvidence, ...]] = {}
        self._evidence_by_toponym: dict[Toponym, LocationEvidence] = {}

    def extract_evidence(self, source: TextSource, text: str) -> tuple[LocationEvidence, ...]:
        """Return one observation per place name in `text`. Equal toponyms from one `source` share an instance."""
        if (source, text) not in self._evidence_by_text:
            toponyms = self._geoparser.find_toponyms(TextKind[source.name], text)
            self._evidence_by_text[source, text] = tuple(self._get_evidence(source, toponym) for toponym in toponyms)
        return self._evidence_by_text[source, text]

    def is_common_word(self, key: str) -> bool:
        """Return True if the folded word `key` also has a sense that is no place."""
        return bool(self._usage.get_usage(key).senses & ~WordSense.PLACE)

    def _get_evidence(self, source: TextSource, toponym: Toponym) -> LocationEvidence:
        if toponym not in self._evidence_by_toponym:
            gazetteer, rows = self._gazetteer, toponym.rows
            lats, lons, radii = (column[rows] for column in (gazetteer.lats, gazetteer.lons, gazetteer.radii_km))
            reason = create_explanation(source.value.explanation_kind, place_name=gazetteer.names[rows[0]])
            self._evidence_by_toponym[toponym] = LocationEvidence(
                reason, lats, lons, radii, toponym.odds, rows, source.value.nearby_probability
            )
        return self._evidence_by_toponym[toponym]
