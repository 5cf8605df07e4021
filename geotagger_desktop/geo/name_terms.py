"""Splits place names into search terms, with generic words translated so that "Eiffelturm" equals "Eiffel Tower"."""

from functools import lru_cache

from geotagger_desktop.model.names import split_words

# These lists are model-written. The sights and the street indexes must be rebuilt after a change.
_TRANSLATIONS_BY_GENERIC_TERM = {
    "abbey": "abbaye abbazia abadia abtei",
    "airport": "aeroport aeroporto aeropuerto flughafen luchthaven",
    "avenue": "ave av avenida",
    "basilica": "basilique basilika",
    "bay": "baie bahia baia bucht",
    "beach": "plage playa praia spiaggia strand platja",
    "boulevard": "blvd bd",
    "bridge": "pont ponte puente brucke bruecke brug",
    "castle": "chateau castello castillo castelo schloss kasteel zamek hrad",
    "cathedral": "cathedrale cattedrale catedral duomo dom kathedrale",
    "cave": "grotte grotta cueva hohle caves",
    "church": "eglise chiesa iglesia igreja kirche kerk kyrka",
    "falls": "waterfall waterfalls cascade cascata cascada wasserfall",
    "fountain": "fontaine fontana fuente brunnen",
    "garden": "gardens jardin jardins jardim giardino giardini garten",
    "gate": "porte porta puerta tor",
    "harbour": "harbor hafen",
    "island": "ile isola isla ilha insel isle",
    "lake": "lac lago",
    "lighthouse": "phare leuchtturm",
    "market": "marche mercato mercado markt",
    "monastery": "monastere monastero monasterio mosteiro kloster",
    "mosque": "mosquee mezquita moschee camii",
    "mount": "mt mont monte mountain",
    "museum": "musee museo museu muzeum",
    "palace": "palais palazzo palacio palast",
    "park": "parc parco parque",
    "road": "rd",
    "square": "piazza plaza praca platz plein",
    "stadium": "stade stadio estadio stadion",
    "station": "gare stazione estacion estacao bahnhof eki",
    "street": "strasse str straat",
    "temple": "tempio templo tempel",
    "theatre": "theater teatro",
    "tower": "tour torre turm toren",
}
GENERIC_TERMS = frozenset(_TRANSLATIONS_BY_GENERIC_TERM)
TRANSLATIONS = {word: term for term, words in _TRANSLATIONS_BY_GENERIC_TERM.items() for word in words.split()} | {
    "saint": "st",
    "sankt": "st",
    "haupt": "central",
    "centre": "center",
}
STOP_WORDS = frozenset(
    {"the", "of", "de", "du", "des", "di", "da", "del", "della", "la", "le", "les", "el", "railway", "train"}
)
COMPOUND_SUFFIXES = (
    *("turm", "brucke", "bruecke", "kirche", "platz", "schloss", "museum", "bahnhof", "strasse", "straat", "garten"),
    *("brunnen", "stadion", "toren", "plein", "kerk"),
)
MIN_STEM_LENGTH = 4


def split_terms(text: str) -> list[str]:
    """Return the search terms of `text` in order: "Gare de Lyon" gives station, lyon."""
    return [term for word in split_words(text) for term in translate_word(word)]


@lru_cache(4096)
def translate_word(word: str) -> tuple[str, ...]:
    """Return the terms of a folded `word`: none for a stop word, and two for a compound."""
    if word in STOP_WORDS:
        return ()
    if word == "hbf":
        return "central", "station"
    if word not in TRANSLATIONS and word.endswith(COMPOUND_SUFFIXES):
        suffix = next(filter(word.endswith, COMPOUND_SUFFIXES))
        if len(stem := word.removesuffix(suffix)) >= MIN_STEM_LENGTH:
            return TRANSLATIONS.get(stem, stem), TRANSLATIONS.get(suffix, suffix)
    return (TRANSLATIONS.get(word, word),)
