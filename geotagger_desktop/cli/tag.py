"""`geotagger tag`."""

import shlex
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from geotagger_desktop import PhotoLibrary, Workspace, open_library
from geotagger_desktop.cli.console import exit_on_failures, print_message, show_progress
from geotagger_desktop.cli.encoder import ensure_encoder, locate_and_refine, print_large_encoder_offer
from geotagger_desktop.cli.options import DIRECTORY, DISTANCE_KM, FILE, ParsedParamType
from geotagger_desktop.cli.program_option import program_option, save_program_setting
from geotagger_desktop.cli.records import FileRecord, json_option, location_to_json, print_records
from geotagger_desktop.cli.save_report import print_save_report
from geotagger_desktop.model.edits import Edit
from geotagger_desktop.model.errors import FileFailure, GeotaggerError, InvalidValueError
from geotagger_desktop.model.estimates import EvidenceKind
from geotagger_desktop.model.explanations import format_explanation
from geotagger_desktop.model.location import LocationOrigin
from geotagger_desktop.model.photo import Photo, PhotoId
from geotagger_desktop.model.photo_state import PhotoState, get_accepted_region
from geotagger_desktop.model.suggestion import TagSuggestion
from geotagger_desktop.model.tagging_plan import TaggingPlan
from geotagger_desktop.model.text import format_count
from geotagger_desktop.model.urls import create_url_failure, is_url

SUGGESTED_ACCEPT_RADII_KM = (0.1, 1, 25)


def _parse_evidence(text: str) -> frozenset[EvidenceKind]:
    try:
        return frozenset(EvidenceKind(name.strip().lower()) for name in text.split(",") if name.strip())
    except ValueError:
        raise InvalidValueError("evidence", text, f"choose from {','.join(EvidenceKind)}") from None


class DirectoryOrUrl(click.ParamType[Path | str]):
    name = "folder"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Path | str:
        return str(value) if is_url(str(value)) else Path(str(DIRECTORY.convert(value, param, ctx)))


@click.command("tag")
@click.argument("sources", metavar="FOLDER...", nargs=-1, required=True, type=DirectoryOrUrl())
@click.option("--write", is_flag=True, help="Write the selected tags and the accepted positions to sidecars.")
@click.option("--accept-within", "accept_km", type=DISTANCE_KM, help="Accept guesses that are 95% sure within KM.")
@click.option("--track", "track_paths", multiple=True, type=FILE, help="A track that does not lie in the folder.")
@click.option(
    "--use",
    "evidence",
    type=ParsedParamType("KINDS", _parse_evidence),
    default=",".join(EvidenceKind),
    show_default=True,
    help="The evidence to use. Without pixels no photo is decoded, so there are no content tags.",
)
@click.option("--offline", is_flag=True, help="Do not download the encoder.")
@program_option
@json_option
def command(
    sources: tuple[Path | str, ...],
    write: bool,
    accept_km: float | None,
    track_paths: tuple[Path, ...],
    evidence: frozenset[EvidenceKind],
    offline: bool,
    program: str | None,
    as_json: bool,
) -> None:
    """Locate photos and suggest tags, each FOLDER on its own. This is a preview unless --write is given.

    In place of a FOLDER, the URL of a photo gives a preview for that photo.
    """
    can_write = all(isinstance(source, Path) for source in sources)
    if write and not can_write:
        raise click.UsageError("A photo on the web has no sidecar to --write. Save it in a folder, and tag that.")
    failures: list[FileFailure] = []
    changes: dict[PhotoId, tuple[Photo, Sequence[Edit]]] = {}
    all_states: dict[PhotoId, PhotoState] = {}
    offers_large_encoder = False
    with open_library(offline=offline) as library:
        _check_models(library, evidence)
        for source, directory in _resolve_sources(library, sources, failures):
            is_local = isinstance(source, Path)
            workspace = library.open_directory(
                directory, evidence=evidence, track_paths=track_paths, include_pending=False, is_reference=is_local
            )
            plan = _plan_tagging(workspace, accept_km)
            offers_large_encoder = offers_large_encoder or library.encoder.should_offer_large(workspace.scope)
            states, source_failures = plan.final_states if write else plan.states, workspace.get_failures()
            # Where directories overlap, the first one that gives a photo a position takes precedence.
            located_ids = {id_ for id_ in states if id_ in all_states and all_states[id_].photo.metadata.location}
            all_states |= {id_: state for id_, state in states.items() if id_ not in located_ids}
            if write:
                saved_states = workspace.get_photos([id_ for id_ in plan.edits if id_ not in located_ids])
                changes |= {id_: (state.photo, plan.edits[id_]) for id_, state in saved_states.items()}
            records = _generate_records(states, plan.suggestions, source_failures)
            print_records(directory, records, as_json=as_json, label=str(source))
            for note in workspace.get_geolocation_result().notes if states else [f"No photos in {source}"]:
                print_message(format_explanation(note))
            if is_local:
                _print_clock_hint(workspace, directory, track_paths)
                failures += source_failures
            else:
                failures += [create_url_failure(str(source), failure.cause) for failure in source_failures]
        _print_summary(all_states.values())
        if offers_large_encoder:
            print_large_encoder_offer(library)
        save_program_setting(library, program)
        if write:
            with show_progress() as progress:
                report = library.write("tag --write", list(changes.values()), progress, reindex=False)
            print_save_report(report)
            failures += report.failures
        elif all_states and can_write:
            print_message("This was a preview. Add --write to write the selected tags, marked + in the table.")
    if can_write:
        _print_accept_hints(all_states.values())
    exit_on_failures(failures)


def _check_models(library: PhotoLibrary, evidence: Collection[EvidenceKind]) -> None:
    """Download the encoder if `evidence` needs it, and report corrupt packs."""
    if EvidenceKind.PIXELS in evidence:
        ensure_encoder(library)
    if corrupt_packs := library.packs.list_corrupt_packs():
        pack_count = format_count(len(corrupt_packs), "pack")
        print_message(f"Damaged, and not used until installed again: {pack_count} ({', '.join(corrupt_packs)}).")


def _resolve_sources(
    library: PhotoLibrary, sources: Sequence[Path | str], failures: list[FileFailure]
) -> Iterator[tuple[Path | str, Path]]:
    """Yield each source with its directory. That of a URL is temporary, and exists until the next is requested."""
    for source in sources:
        if isinstance(source, Path):
            yield source, source
            continue
        try:
            with library.packs.download_photo(source) as directory:
                yield source, directory
        except GeotaggerError as error:
            failures.append(create_url_failure(source, str(error)))


def _plan_tagging(workspace: Workspace, accept_km: float | None) -> TaggingPlan:
    """Scan, analyze and locate the workspace, and return its plan. Estimates that cannot be accepted are reported."""
    with show_progress() as progress:
        workspace.scan(progress)
        workspace.analyze(progress)
        locate_and_refine(workspace, progress)
    plan = workspace.plan_tagging(accept_km)
    if accept_km is not None and (
        unaccepted_count := sum(plan.states[id_].estimate is not None for id_ in workspace.find_acceptable(accept_km))
    ):
        guesses = format_count(unaccepted_count, "guess", "guesses")
        print_message(f"Not accepted, as too wide to add a country: {guesses}. Use `geotagger set FILE --place NAME`.")
    return plan


def _generate_records(
    states: Mapping[PhotoId, PhotoState],
    suggestions: Mapping[PhotoId, Sequence[TagSuggestion]],
    failures: Sequence[FileFailure],
) -> Iterator[FileRecord]:
    causes = {failure.path: failure.cause for failure in failures}
    for state in states.values():
        estimate, metadata = state.estimate, state.photo.metadata
        extra_fields = {
            "sure_within_km": estimate and round(estimate.radius_95_km, 4),
            "runners_up": [
                location_to_json(candidate.location) | {"probability": round(candidate.probability, 3)}
                for candidate in (estimate.alternatives if estimate else ())
            ],
        }
        for file in state.photo.files:
            error = causes.get(file.path)
            yield FileRecord(file, metadata, state.location, state.place, error, suggestions[state.id], extra_fields)


def _print_summary(states: Collection[PhotoState]) -> None:
    """Print the number of photos for each origin of position."""
    counts: Counter[str | None] = Counter(state.location.origin if state.location else None for state in states)
    counts["region"] = sum(get_accepted_region(state.photo.metadata) is not None for state in states)
    counts[None] -= counts["region"]
    labels = {
        LocationOrigin.MEASURED: "with their own GPS",
        LocationOrigin.USER: "placed by a person",
        LocationOrigin.ACCEPTED: "accepted",
        "region": "accepted as a region or country without coordinates",
        LocationOrigin.ESTIMATED: "guessed",
        None: "with no position",
    }
    if parts := [f"{counts[origin]:,} {label}" for origin, label in labels.items() if counts[origin]]:
        print_message(f"{format_count(len(states), 'photo')}: {', '.join(parts)}.")


def _print_clock_hint(workspace: Workspace, directory: Path, track_paths: Sequence[Path]) -> None:
    if photo_count := len(workspace.build_clock_edits()):
        arguments = [str(directory), *(argument for path in track_paths for argument in ("--track", str(path)))]
        photos = format_count(photo_count, "photo")
        print_message(
            f"To write the corrected times of {photos} as dates, run: geotagger clock apply {shlex.join(arguments)}"
        )


def _print_accept_hints(states: Collection[PhotoState]) -> None:
    """Print how many estimates each of `SUGGESTED_ACCEPT_RADII_KM` would accept."""
    radii_km = [state.estimate.radius_95_km for state in states if state.estimate]
    limit_by_count: dict[int, float] = {}
    for limit_km in SUGGESTED_ACCEPT_RADII_KM:
        limit_by_count.setdefault(sum(radius_km <= limit_km for radius_km in radii_km), limit_km)
    limit_by_count.pop(0, None)
    for estimate_count, limit_km in limit_by_count.items():
        guesses = format_count(estimate_count, "guess", "guesses")
        print_message(f"Ready to accept: {guesses}, with --write --accept-within {limit_km:g}")
    if radii_km and not limit_by_count:
        max_km = SUGGESTED_ACCEPT_RADII_KM[-1]
        print_message(f"No guess is ready to accept within {max_km} km. Review them with `geotagger FOLDER`.")
