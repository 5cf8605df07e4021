"""Fits the parameters of the location model by likelihood, calibrates its radii, and reports held-out accuracy.

Owners are divided into folds. Each fold is measured with parameters fitted on the others, and the mean of those
parameter sets is the result. The objective is the log-probability of the true site and of its cell at each level.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from locating_cases import ROOT, EstimateError, create_photo, measure_error, parse_position, print_report
from measuring_data import load_dataset_embeddings, read_rows

from geotagger_desktop.geolocation.evidence_provider import WorldModels
from geotagger_desktop.geolocation.inference import ObservationSequence, SequenceModel
from geotagger_desktop.geolocation.locator import Locator
from geotagger_desktop.geolocation.parameters import (
    PARAMETERS,
    PARAMETERS_FILE,
    LocatingParameters,
    RadiusQuantiles,
    SequenceParameters,
)
from geotagger_desktop.geolocation.position_priors import DATE_ONLY_GAP
from geotagger_desktop.geolocation.posterior import MEDIAN_TO_RADIUS_RATIO, VIEWING_DISTANCE_KM
from geotagger_desktop.geolocation.state_space import compute_chord_km
from geotagger_desktop.geolocation.timeline import build_timeline
from geotagger_desktop.model.arrays import EMBEDDING, LARGE_EMBEDDING, BoolArray, Descriptors, FloatArray
from geotagger_desktop.model.distance import to_unit_vectors
from geotagger_desktop.model.encoder_spec import BASE_ENCODER, LARGE_ENCODER
from geotagger_desktop.model.estimates import EvidenceKind
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.photo import Photo
from geotagger_desktop.packs.world import open_world_pack

NEWTON_STEP_COUNT, RIDGE_PENALTY = 3, 0.3
SEQUENCE_SEARCH = {
    "discount_exponent": (0.06, 0.5, 1.0),
    "long_term_correlation": (0.06, 0.0, 0.6),
    "landmark_log_ratio": (0.75, 2.0, 8.0),
    "excess_weight": (0.25, 0.0, 2.0),
    "certainty_weight": (0.5, 0.0, 3.0),
    "own_weight": (0.12, 0.0, 1.0),
    "long_gap_factor": (3.5, 1.0, 8.0),
}
"""The step, minimum and maximum of each sequence parameter. Longer gaps would also detach photos from their fixes."""
CANDIDATE_QUANTILES = ((0.66, 0.955), (0.82, 0.975))
"""The second never falls below 0.955, because the narrow radii that get accepted hold less often than the others."""
TARGET_COVERAGES = (0.80, 0.95)
ALBUM_EVIDENCE = (EvidenceKind.TIME, EvidenceKind.PIXELS)
CORRECTED_FRACTION, CORRECT_KM, SPOILED_KM = 0.1, 25, 100


class Sample(NamedTuple):
    photo: Photo
    position: tuple[float, float]
    descriptors: Descriptors
    true_site: int
    weight: float
    """One over the square root of the owner's photo count, so that no owner dominates."""
    is_unseen: bool
    """Whether the base encoder's directions in the world pack were tuned without this photo."""


type Album = Sequence[Sample]


class Fitter:
    def __init__(self) -> None:
        self._world = open_world_pack()
        self._classifier = WorldModels(self._world, frozenset).classifier
        self._states = self._classifier.states
        self._cells = np.vstack([np.arange(len(self._states)), self._states.cell_ids]).astype(np.int16)

    def load_albums(self, data_directory: Path, cache_directory: Path) -> list[Album]:
        """Return each owner's photos in time order."""
        vectors = {
            spec.name: load_dataset_embeddings(data_directory, "flickr", cache_directory, spec)
            for spec in (BASE_ENCODER, LARGE_ENCODER)
        }
        rows_by_owner = defaultdict(list)
        for row in sorted(read_rows(data_directory / "flickr/manifest.csv"), key=lambda row: row["taken"]):
            rows_by_owner[row["owner"]].append(row)
        return [
            [
                Sample(
                    create_photo(datetime.fromisoformat(row["taken"])),
                    parse_position(row),
                    {
                        name: table[file]
                        for name, table in vectors.items()
                        if (file := f"flickr/{row['file']}") in table
                    },
                    self._find_site(parse_position(row)),
                    len(rows) ** -0.5,
                    not row["source_id"],
                )
                for row in rows
            ]
            for _, rows in sorted(rows_by_owner.items())
        ]

    def fit_parameters(self, albums: Sequence[Album], initial: LocatingParameters) -> LocatingParameters:
        samples = [sample for album in albums for sample in album]
        parameters = replace(
            initial,
            base_weights=self.fit_weights(samples, initial.base_weights),
            large_weights=self.fit_weights(select_large_samples(samples), initial.large_weights),
        )
        albums = mix_encoders(albums)
        parameters = replace(parameters, sequence=self._fit_sequence(albums, parameters))
        return replace(parameters, visual_quantiles=self._calibrate_radii(albums, parameters))

    def fit_weights(self, samples: Sequence[Sample], initial: Mapping[str, float]) -> dict[str, float]:
        """Return the term weights that maximize the likelihood of single photos, by Fisher scoring."""
        embeddings, masks = stack_embeddings(samples), self._build_truth_masks(samples)
        terms = np.stack([self._classifier.compute_term(name, embeddings, initial) for name in initial], axis=1)
        values, sample_weights = np.array(list(initial.values())), get_sample_weights(samples)
        penalty = RIDGE_PENALTY * np.eye(len(values))
        for _ in range(NEWTON_STEP_COUNT):
            scores = values.astype(np.float32) @ terms + self._states.log_priors
            probabilities = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -40))
            probabilities /= probabilities.sum(axis=1, keepdims=True)
            gradient, information = -penalty @ values, penalty.copy()
            for index, (rows, row, weight) in enumerate(zip(terms, probabilities, sample_weights, strict=True)):
                centered, true_parts = rows - (rows @ row)[:, None], masks[:, index] * row
                gradient += weight * centered @ (true_parts / true_parts.sum(axis=1, keepdims=True)).mean(axis=0)
                information += weight * (centered * row) @ centered.T
            values += np.linalg.solve(information, gradient)
        return dict(zip(initial, values.tolist(), strict=True))

    def score_weights(self, samples: Sequence[Sample], weights: Mapping[str, float]) -> float:
        """Return the weighted sum of the objective over single photos."""
        log_likelihoods = self._classifier.compute_log_likelihoods(stack_embeddings(samples), weights)
        probabilities = np.exp(log_likelihoods + self._states.log_priors)
        return compute_objective(probabilities, self._build_truth_masks(samples), samples)

    def score_sequences(
        self, albums: Sequence[Album], parameters: LocatingParameters, cache: dict[int, FloatArray]
    ) -> float:
        """Return the weighted sum of the objective over albums. `cache` keeps their log-likelihoods between calls."""
        model, total = SequenceModel(self._states, self._world.gazetteer, parameters.sequence), 0.0
        for index, album in enumerate(albums):
            if index not in cache:
                cache[index] = self._classify_album(album, parameters)
            dense = model.compute_dense_posterior(build_sequence(album), cache[index])
            total += compute_objective(dense.probabilities[dense.time_steps], self._build_truth_masks(album), album)
        return total

    def locate_albums(
        self, albums: Sequence[Album], parameters: LocatingParameters, evidence_kinds: Sequence[EvidenceKind]
    ) -> Iterator[tuple[Sample, EstimateError]]:
        """Yield the error of each photo without a position."""
        models = WorldModels(self._world, frozenset, parameters)
        models.classifier = self._classifier
        for album in albums:
            descriptors = {sample.photo.id: sample.descriptors for sample in album}
            locator = Locator(models, (), ROOT, (), evidence_kinds)
            estimates = locator.locate([sample.photo for sample in album], descriptors, (), {}).estimates
            for sample in album:
                if not sample.photo.metadata.location:
                    yield sample, measure_error(estimates.get(sample.photo.id), sample.position)

    def _fit_sequence(self, albums: Sequence[Album], parameters: LocatingParameters) -> SequenceParameters:
        """Move each parameter in steps for as long as the likelihood rises."""
        cache: dict[int, FloatArray] = {}
        best, best_score = parameters.sequence, self.score_sequences(albums, parameters, cache)
        for name, (step, minimum, maximum) in SEQUENCE_SEARCH.items():
            initial = best
            for signed_step in (step, -step):
                while minimum <= (value := getattr(best, name) + signed_step) <= maximum:
                    candidate = replace(best, **{name: value})
                    if (
                        score := self.score_sequences(albums, replace(parameters, sequence=candidate), cache)
                    ) <= best_score:
                        break
                    best, best_score = candidate, score
                if best != initial:
                    break
        return best

    def _calibrate_radii(self, albums: Sequence[Album], parameters: LocatingParameters) -> RadiusQuantiles:
        coverages = []
        for quantiles in CANDIDATE_QUANTILES:
            candidate = replace(parameters, visual_quantiles=RadiusQuantiles(*quantiles))
            samples, errors = zip(*self.locate_albums(albums, candidate, ALBUM_EVIDENCE), strict=True)
            table = np.array(errors)
            coverages.append(np.average(table[:, :1] <= table[:, 1:], axis=0, weights=get_sample_weights(samples)))
        curves = zip(TARGET_COVERAGES, np.transpose(coverages), np.transpose(CANDIDATE_QUANTILES), strict=True)
        return RadiusQuantiles(*(float(np.interp(*curve)) for curve in curves))

    def _classify_album(self, album: Album, parameters: LocatingParameters) -> FloatArray:
        log_likelihoods = np.zeros((len(album), len(self._states)), np.float32)
        for is_large, weights in ((False, parameters.base_weights), (True, parameters.large_weights)):
            if rows := [row for row, sample in enumerate(album) if (LARGE_EMBEDDING in sample.descriptors) == is_large]:
                embeddings = stack_embeddings([album[row] for row in rows])
                log_likelihoods[rows] = self._classifier.compute_log_likelihoods(embeddings, weights)
        return log_likelihoods

    def _find_site(self, position: tuple[float, float]) -> int:
        """Return the index of the site that most probably produced a photo at `position`."""
        distances_km = compute_chord_km(self._states.vectors, to_unit_vectors(*position))
        medians_km = np.hypot(MEDIAN_TO_RADIUS_RATIO * self._states.radii_km, VIEWING_DISTANCE_KM)
        return int((self._states.priors * medians_km / np.hypot(distances_km, medians_km) ** 3).argmax())

    def _build_truth_masks(self, samples: Sequence[Sample]) -> BoolArray:
        """Return the sites in each photo's true cell, shape (levels, photos, sites)."""
        return self._cells[:, [sample.true_site for sample in samples], None] == self._cells[:, None]


def compute_objective(probabilities: FloatArray, masks: BoolArray, samples: Sequence[Sample]) -> float:
    true_probabilities = np.einsum("ps,lps->lp", probabilities, masks) + 1e-12
    return float(np.log(true_probabilities).mean(axis=0) @ get_sample_weights(samples))


def get_sample_weights(samples: Sequence[Sample]) -> FloatArray:
    return np.array([sample.weight for sample in samples])


def stack_embeddings(samples: Sequence[Sample]) -> dict[str, FloatArray]:
    """Return a matrix for each encoder whose embedding all `samples` have."""
    names = set.intersection(*(set(sample.descriptors) for sample in samples))
    return {name: np.array([sample.descriptors[name] for sample in samples], np.float32) for name in names}


def select_large_samples(samples: Sequence[Sample]) -> list[Sample]:
    return [sample for sample in samples if LARGE_EMBEDDING in sample.descriptors]


def remove_large_embeddings(album: Album) -> Album:
    return [sample._replace(descriptors={EMBEDDING: sample.descriptors[EMBEDDING]}) for sample in album]


def mix_encoders(albums: Sequence[Album]) -> list[Album]:
    """Return `albums` with every second one limited to the base encoder, since both share the sequence parameters."""
    return [remove_large_embeddings(album) if index % 2 else album for index, album in enumerate(albums)]


def build_sequence(album: Album) -> ObservationSequence:
    timeline, count = build_timeline([sample.photo for sample in album], ()), len(album)
    return ObservationSequence(
        timestamps=tuple(np.maximum.accumulate(timeline.readings).tolist()),
        is_timed=True,
        min_gaps=tuple((DATE_ONLY_GAP * timeline.is_date_only).tolist()),
        evidence=((),) * count,
        embedded_photo_ids=tuple(sample.photo.id for sample in album),
        has_large_embedding=tuple(LARGE_EMBEDDING in sample.descriptors for sample in album),
        phone_offsets=(0.0,) * count,
        country_codes=(frozenset(),) * count,
        fixes=(),
    )


def set_true_positions(album: Album, generator: random.Random) -> Album:
    """Return `album` with the true position on `CORRECTED_FRACTION` of its photos, as a user would set it."""

    def set_position(sample: Sample) -> Sample:
        metadata = replace(sample.photo.metadata, location=Location(*sample.position, LocationOrigin.USER))
        return sample._replace(photo=replace(sample.photo, metadata=metadata))

    return [set_position(sample) if generator.random() < CORRECTED_FRACTION else sample for sample in album]


class Fold(NamedTuple):
    training_albums: Sequence[Album]
    test_albums: Sequence[Album]
    parameters: LocatingParameters


def print_held_out_accuracy(fitter: Fitter, folds: Sequence[Fold]) -> None:
    for encoder_name, convert_album in (("base", remove_large_embeddings), ("large", list)):
        singles, before, after = {}, {}, {}
        generator = random.Random(1)
        for fold in folds:
            albums = [convert_album([sample for sample in album if sample.is_unseen]) for album in fold.test_albums]
            albums = list(filter(None, albums))
            single_photos = [select_large_samples(album) for album in albums] if encoder_name == "large" else albums
            for errors, inputs, evidence_kinds in (
                (singles, list(filter(None, single_photos)), [EvidenceKind.PIXELS]),
                (before, albums, ALBUM_EVIDENCE),
                (after, [set_true_positions(album, generator) for album in albums], ALBUM_EVIDENCE),
            ):
                results = fitter.locate_albums(inputs, fold.parameters, evidence_kinds)
                errors.update((sample.photo.id, error) for sample, error in results)
        for name, errors in (("single photos", singles), ("albums", before), ("corrected", after)):
            print_report(f"{encoder_name}: {name} ({len(errors)})", list(errors.values()))
        spoiled = [error.error_km > SPOILED_KM for id_, error in after.items() if before[id_].error_km <= CORRECT_KM]
        print(f"{encoder_name}: corrections spoil {np.mean(spoiled):.1%} of the correct estimates")


def print_ablations(fitter: Fitter, folds: Sequence[Fold]) -> None:
    """Print what each term adds to the held-out objective per photo. A term that adds nothing should be deleted."""
    for field_name, select_samples in (("base_weights", list), ("large_weights", select_large_samples)):
        gains, total_weight = defaultdict(float), 0.0
        for fold in folds:
            training, test = (select_samples([sample for album in albums for sample in album]) for albums in fold[:2])
            weights = getattr(fold.parameters, field_name)
            score, total_weight = fitter.score_weights(test, weights), total_weight + get_sample_weights(test).sum()
            for name in weights:
                others = {other: weight for other, weight in weights.items() if other != name}
                gains[name] += score - fitter.score_weights(test, fitter.fit_weights(training, others))
        print(field_name, {name: round(float(gain / total_weight), 4) for name, gain in gains.items()})


def average_values(values: Sequence[object]) -> object:
    """Return the mean of numbers, or of equally nested dictionaries of numbers."""
    if isinstance(values[0], dict):
        return {key: average_values([value[key] for value in values]) for key in values[0]}
    return round(float(np.mean(values)), 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory that holds flickr/")
    parser.add_argument("embeddings", type=Path, help="a directory in which its embeddings are cached between runs")
    parser.add_argument("--folds", type=int, default=3, help="the number of folds")
    parser.add_argument("--ablate", action="store_true", help="also measure the contribution of each term")
    parser.add_argument("--write", action="store_true", help="replace the parameters that the program uses")
    options, fitter, folds = parser.parse_args(), Fitter(), []
    albums = sorted(fitter.load_albums(options.data, options.embeddings), key=len)
    for fold_index in range(options.folds):
        training = [album for index, album in enumerate(albums) if index % options.folds != fold_index]
        folds.append(Fold(training, albums[fold_index :: options.folds], fitter.fit_parameters(training, PARAMETERS)))
        print(folds[-1].parameters.sequence, folds[-1].parameters.visual_quantiles, flush=True)
    mean = average_values([msgspec.to_builtins(fold.parameters) for fold in folds])
    if options.write:
        Path(str(PARAMETERS_FILE)).write_bytes(msgspec.json.format(msgspec.json.encode(mean)) + b"\n")
    print_held_out_accuracy(fitter, folds)
    if options.ablate:
        print_ablations(fitter, folds)


if __name__ == "__main__":
    main()
