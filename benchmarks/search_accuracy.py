"""Measure the ranking of descriptions, and where relevance ends.

    python benchmarks/search_accuracy.py DATA EMBEDDINGS

It needs the text encoder. The nonsense texts are model-written.
"""

import numpy as np
from measuring_data import load_embeddings, parse_arguments, read_rows

from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.search.relevance import MIN_IMAGE_COSINE, DescriptionCalibration
from geotagger_desktop.services.search.text_model import TextModel
from geotagger_desktop.services.search.word_matching import WordMatcher

SCENE_LABELS = ("desert", "mountains", "sea", "sunset", "trees")
SCENE_TEXTS = {
    "English": ("desert", "mountains", "the sea", "sunsets", "trees"),
    "German": ("Wüste", "Berge", "am Meer", "Sonnenuntergang", "Bäume"),
    "French": ("désert", "montagnes", "la mer", "coucher de soleil", "des arbres"),
    "Spanish": ("desierto", "montañas", "el mar", "puesta de sol", "árboles"),
}
MIN_OBJECT_PHOTOS = 4
NONSENSE = "hjkl,fnord glorp,qpwoei,aaaaaa,zxcvbn,snarfle,plmokn ijb,grzmph,wug dax,uiuiui,krxl 77,thrumbo".split(",")  # noqa: SIM905


def load_rankers(texts):
    with ServiceContext.from_environment() as context:
        model, calibration = TextModel(context), DescriptionCalibration(WordMatcher(context).vocabulary.embeddings)
        return [calibration.create_ranker(model.embed_text(text)) for text in texts]


def load_dataset(data_directory, embeddings, name):
    rows = read_rows(data_directory / name / "manifest.csv")
    return np.array([embeddings[f"{name}/{row['file']}"] for row in rows]), [row["tags"].split("|") for row in rows]


def report_accuracy(name, texts, labels, vectors, tags):
    figures = []
    for label, (direction, min_score) in zip(labels, load_rankers(texts), strict=True):
        scores, is_relevant = vectors @ direction, np.array([label in photo_tags for photo_tags in tags])
        ranks, is_found = np.flatnonzero(is_relevant[np.argsort(-scores)]) + 1, scores >= min_score
        precision = is_relevant[is_found].mean() if is_found.any() else np.nan
        figures.append((np.mean(np.arange(1, len(ranks) + 1) / ranks), precision, is_found[is_relevant].mean()))
    print("{}: mean average precision {:.3f}; precision {:.2f}, recall {:.2f}".format(name, *np.nanmean(figures, 0)))


def main():
    options = parse_arguments(__doc__)
    embeddings = load_embeddings(options.data, options.embeddings)
    vectors, tags = load_dataset(options.data, embeddings, "scenes")
    for language, texts in SCENE_TEXTS.items():
        report_accuracy(f"Scenes in {language}", texts, SCENE_LABELS, vectors, tags)
    pairs = np.argwhere(np.triu(vectors @ vectors.T >= MIN_IMAGE_COSINE, 1))
    share = np.mean([not set(tags[first]).isdisjoint(tags[second]) for first, second in pairs])
    print(f"Similar scenes: {2 * len(pairs) / len(vectors):.0f} per photo, of which {share:.0%} share a label")
    vectors, tags = load_dataset(options.data, embeddings, "objects")
    labels, counts = np.unique(np.concatenate(tags), return_counts=True)
    labels = labels[counts >= MIN_OBJECT_PHOTOS].tolist()
    report_accuracy(f"{len(labels)} objects", labels, labels, vectors, tags)
    vectors = np.array(list(embeddings.values()))
    counts = [int(np.sum(vectors @ direction >= min_score)) for direction, min_score in load_rankers(NONSENSE)]
    print(f"Photos that each nonsense text finds among {len(vectors):,}: {counts}")


if __name__ == "__main__":
    main()
