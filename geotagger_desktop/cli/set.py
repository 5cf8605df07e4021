"""`geotagger set`."""

from datetime import timedelta
from pathlib import Path

import click

from geotagger_desktop import PhotoLibrary, open_library
from geotagger_desktop.cli.console import exit_on_failures, print_message, show_progress
from geotagger_desktop.cli.options import ParsedParamType
from geotagger_desktop.cli.program_option import program_option, save_program_setting
from geotagger_desktop.cli.save_report import print_save_report
from geotagger_desktop.model.capture_time import CaptureTime
from geotagger_desktop.model.coordinates import parse_position
from geotagger_desktop.model.date_parsing import parse_typed_date
from geotagger_desktop.model.edits import (
    AddTags,
    ClearLocation,
    Edit,
    RemoveTags,
    SetAltitude,
    SetCaption,
    SetCaptureTime,
    SetCity,
    SetCopyright,
    SetCreator,
    SetLabel,
    SetLocation,
    SetRating,
    SetSublocation,
    SetTimeZone,
    SetTitle,
    ShiftTime,
)
from geotagger_desktop.model.errors import FileFailure, GeotaggerError, InvalidValueError
from geotagger_desktop.model.location import Location, LocationOrigin, Point
from geotagger_desktop.model.metadata import COLOR_LABELS, MAX_RATING, REJECTED, TagPath
from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.model.reducers.apply import validate_altitude
from geotagger_desktop.model.reducers.keywords import parse_tag
from geotagger_desktop.model.time_zones import parse_time_shift, parse_time_zone

TAG = ParsedParamType("TAG", parse_tag)


def _validate_time_zone(text: str) -> str:
    parse_time_zone(text)
    return text


def _parse_rating(text: str) -> int:
    ratings = {str(rating): rating for rating in range(REJECTED, MAX_RATING + 1)} | {"reject": REJECTED}
    if (rating := ratings.get(text.strip().lower())) is None:
        raise InvalidValueError("rating", text, f"it must be from 0 to {MAX_RATING}, or 'reject'")
    return rating


def _parse_altitude(text: str) -> SetAltitude:
    if not text.strip():
        return SetAltitude(None)
    try:
        return SetAltitude(validate_altitude(float(text.strip().removesuffix("m"))))
    except ValueError:
        raise InvalidValueError("altitude", text, "it must be a number of metres, such as 1608 or -3.5") from None


@click.command("set")
@click.argument("files", metavar="FILE|FOLDER...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--location", type=ParsedParamType("LAT,LON", parse_position), help="Coordinates, or a map link.")
@click.option("--place", metavar="NAME", help="A town, region, country, sight, street or saved place.")
@click.option("--clear-location", is_flag=True, help="Remove the position. It is not guessed again.")
@click.option("--altitude", type=ParsedParamType("METRES", _parse_altitude), help="An empty one removes the altitude.")
@click.option("--city", metavar="NAME", help="An empty one restores the automatic name.")
@click.option("--sublocation", metavar="NAME", help="A district, street or building.")
@click.option(
    "--rating", type=ParsedParamType("N|reject", _parse_rating), help=f"0 to {MAX_RATING} stars, or 'reject'."
)
@click.option("--label", metavar="NAME", help=f"{', '.join(COLOR_LABELS)} or any other name. 'none' removes it.")
@click.option("--title", metavar="TEXT", help="An empty one removes the title.")
@click.option("--creator", metavar="TEXT", help="Separate several names with ';'.")
@click.option("--copyright", "copyright_notice", metavar="TEXT", help="An empty one removes the notice.")
@click.option("--add-tag", multiple=True, type=TAG, help="A keyword, or a path such as 'People|Anna'.")
@click.option("--remove-tag", multiple=True, type=TAG, help="It is not suggested again.")
@click.option("--caption", metavar="TEXT", help="An empty one removes the caption.")
@click.option(
    "--date", type=ParsedParamType("DATE", parse_typed_date), help="1974, 1974-06, 1974-06-21, or with a time."
)
@click.option("--shift-time", type=ParsedParamType("±H:MM:SS", parse_time_shift), help="Add this to the capture time.")
@click.option(
    "--zone", type=ParsedParamType("ZONE", _validate_time_zone), help="The zone of the time: Europe/Rome or +02:00."
)
@program_option
def command(
    files: tuple[Path, ...],
    location: Point | None,
    place: str | None,
    clear_location: bool,
    altitude: SetAltitude | None,
    city: str | None,
    sublocation: str | None,
    rating: int | None,
    label: str | None,
    title: str | None,
    creator: str | None,
    copyright_notice: str | None,
    add_tag: tuple[TagPath, ...],
    remove_tag: tuple[TagPath, ...],
    caption: str | None,
    date: CaptureTime | None,
    shift_time: timedelta | None,
    zone: str | None,
    program: str | None,
) -> None:
    """Write metadata to the sidecars of these files, of their pair partners, and of all photos under these folders."""
    if (location is not None) + (place is not None) + clear_location > 1:
        raise click.UsageError("Give only one of --location, --place and --clear-location.")
    with open_library() as library:
        edits_by_option = {
            "--location": location and SetLocation(Location(*location, LocationOrigin.USER)),
            "--place": place is not None and SetLocation(_resolve_place(library, place)),
            "--clear-location": clear_location and ClearLocation(),
            "--altitude": altitude,
            "--city": city is not None and SetCity(city),
            "--sublocation": sublocation is not None and SetSublocation(sublocation),
            "--rating": rating is not None and SetRating(rating),
            "--label": label is not None and SetLabel(label),
            "--title": title is not None and SetTitle(title),
            "--creator": creator is not None and SetCreator(creator),
            "--copyright": copyright_notice is not None and SetCopyright(copyright_notice),
            "--remove-tag": remove_tag and RemoveTags(remove_tag),
            "--add-tag": add_tag and AddTags(add_tag),
            "--caption": caption is not None and SetCaption(caption),
            "--date": date and SetCaptureTime(date),
            "--shift-time": shift_time is not None and ShiftTime(shift_time),
            "--zone": zone is not None and SetTimeZone(zone),
        }
        edits = {option: edit for option, edit in edits_by_option.items() if isinstance(edit, Edit)}
        if not edits:
            raise click.UsageError(f"Say what to set: {', '.join(edits_by_option)}.")
        save_program_setting(library, program)
        with show_progress() as progress:
            paths, scan_failures = _expand_directories(library, _drop_sidecars_of_listed_files(files), progress)
            photos, read_failures = library.identify_files(paths)
            changes = [(photo, list(edits.values())) for photo in photos if photo.is_readable]
            report = library.write(" ".join(["set", *edits]), changes, progress, resume=True, reindex=False)
    print_save_report(report)
    exit_on_failures([*dict.fromkeys([*scan_failures, *read_failures]), *report.failures])


def _expand_directories(
    library: PhotoLibrary, paths: list[Path], progress: ProgressCallback
) -> tuple[list[Path], list[FileFailure]]:
    """Return `paths` with each directory replaced by the media files under it, and the failures of those scans."""
    file_paths, failures = [], []
    for path in paths:
        if not path.is_dir():
            file_paths.append(path)
            continue
        scan = library.read_directory(path, progress)
        file_paths += [file.path for file, _ in scan.files]
        failures += scan.failures if scan.files or scan.failures else [FileFailure(path, "the folder has no photos")]
    return file_paths, failures


def _drop_sidecars_of_listed_files(paths: tuple[Path, ...]) -> list[Path]:
    """Return `paths` without the sidecars of other paths in it, which a shell pattern such as `holiday/*` includes."""
    sidecars = {path for path in paths if path.suffix.lower() == ".xmp"}
    media_paths = [path for path in paths if path not in sidecars]
    stems = {path.with_name(name) for path in media_paths if sidecars and path.name for name in (path.name, path.stem)}
    return [*media_paths, *(path for path in sorted(sidecars) if path.with_suffix("") not in stems)]


def _resolve_place(library: PhotoLibrary, name: str) -> Location:
    try:
        place = library.places.find_place(name)
    except GeotaggerError as error:
        raise click.BadParameter(str(error), param_hint="--place") from error
    print_message(f"Placing at {', '.join(filter(None, (place.name, place.context)))}.")
    return place.location
