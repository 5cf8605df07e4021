"""Test helpers that create photos, run the command line and read metadata with ExifTool."""

import json
import subprocess
import zlib
from datetime import datetime

import numpy as np
from click.testing import CliRunner
from PIL import ExifTags, Image

from geotagger_desktop.cli.main import geotagger


def write_photo(path, taken=None, gps=None, camera=None, offset=None, size=(96, 64), seed=None):
    """Write an image with exactly this metadata. Its pixels are derived from `seed`, or else from the file name."""
    exif = Image.Exif()
    if camera:
        exif[ExifTags.Base.Model] = camera
    if taken:
        times = {ExifTags.Base.DateTimeOriginal: f"{datetime.fromisoformat(str(taken)):%Y:%m:%d %H:%M:%S}"}
        exif[ExifTags.IFD.Exif] = times | ({ExifTags.Base.OffsetTimeOriginal: offset} if offset else {})
    if gps:
        lat, lon = gps
        exif[ExifTags.IFD.GPSInfo] = {
            1: "NS"[lat < 0],
            2: _convert_to_sexagesimal(lat),
            3: "EW"[lon < 0],
            4: _convert_to_sexagesimal(lon),
        }
    generator = np.random.default_rng(zlib.crc32(bytes(path.relative_to(path.parent))) if seed is None else seed)
    noise = Image.fromarray(generator.integers(0, 256, (6, 8, 3), dtype=np.uint8))
    path.parent.mkdir(parents=True, exist_ok=True)
    noise.resize(size, Image.Resampling.BICUBIC).save(path, exif=exif.tobytes())
    return path


def _convert_to_sexagesimal(degrees):
    minutes, seconds = divmod(abs(degrees) * 3600, 60)
    return (*divmod(minutes, 60), round(seconds, 4))


def read_exiftool_tags(path, *options):
    """Return the tags of `path` as ExifTool reads them, with numeric values unformatted."""
    result = subprocess.run(["exiftool", "-j", "-n", "-m", *options, path], capture_output=True, check=True)
    return json.loads(result.stdout)[0]


def run_cli(*arguments):
    """Run `geotagger ARGUMENTS` in this process. The result has `exit_code`, `stdout` and `stderr`."""
    return CliRunner().invoke(geotagger, [str(argument) for argument in arguments], catch_exceptions=False)


def run_cli_json(*arguments):
    """Run a command with `--json` and return its records by file name."""
    return {record["file"]: record for record in map(json.loads, run_cli(*arguments, "--json").stdout.splitlines())}
