"""Parent keywords that classify their children as people or as places. The lists are model-written and folded."""

PEOPLE_HEADINGS = frozenset(
    {"people", "person", "persons", "who", "names", "family", "friends", "faces", "pets"}
    | {"personen", "leute", "familie", "freunde", "wer", "mensen", "vrienden", "personer"}
    | {"personnes", "gens", "famille", "amis", "personas", "gente", "familia", "amigos", "pessoas"}
    | {"persone", "famiglia", "amici", "osoby", "ludzie", "люди"}
)
PLACE_HEADINGS = frozenset(
    {"places", "place", "locations", "location", "where", "geo"}
    | {"orte", "ort", "plaatsen", "platser", "lieux", "lugares", "locais", "luoghi", "miejsca", "места"}
)
