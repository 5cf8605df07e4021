"""Compare what `geotagger scan` and ExifTool read from the files in some folders, and list each disagreement.

    python benchmarks/reading_agreement.py FOLDER...

A position agrees if it is within 5 m, or absent where ExifTool finds none, 0,0 or a void fix. A time, an offset and
keywords are compared wherever ExifTool finds them. The folders should hold no sidecars, which only we would read.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from geotagger_desktop.model.distance import compute_distance_km

TIME_TAGS = (
    "EXIF:DateTimeOriginal",
    "XMP:DateTimeOriginal",
    "XMP:DateCreated",
    "EXIF:CreateDate",
    "XMP:CreateDate",
    "QuickTime:CreationDate",
    "QuickTime:CreateDate",
)
TAGS = (*TIME_TAGS, "GPSLatitude", "GPSLongitude", "GPSStatus", "OffsetTimeOriginal", "XMP:Subject", "IPTC:Keywords")
TIME_PATTERN = re.compile(r"([12]\d{3}):(\d\d):(\d\d) (\d\d:\d\d:\d\d)(?:\.\d+)?(Z|[+-]\d\d:\d\d)?")


def capture_output(*command):
    return subprocess.run(command, capture_output=True, encoding="utf-8", errors="surrogateescape").stdout


def find_disagreements(record, reference):
    group = "XMP" if reference.get("Composite:GPSLatitude", "") == "" else "Composite"
    lat, lon = reference.get(f"{group}:GPSLatitude"), reference.get(f"{group}:GPSLongitude")
    is_valid = all(isinstance(item, int | float) for item in (lat, lon)) and (lat or lon)
    if location := record["location"]:
        if not is_valid or compute_distance_km(location["lat"], location["lon"], lat, lon) > 0.005:
            yield f"WRONG POSITION {location['lat']}, {location['lon']} for {lat}, {lon}"
    elif is_valid and reference.get("EXIF:GPSStatus") != "V":
        yield f"no position for {lat}, {lon}"
    if time := next(filter(None, (TIME_PATTERN.fullmatch(str(reference.get(tag))) for tag in TIME_TAGS)), None):
        offset = (time[5] or reference.get("EXIF:OffsetTimeOriginal", "")).replace("Z", "+00:00").strip(" :")
        if record["taken"] != "{}-{}-{}T{}".format(*time.groups()) or offset not in ("", record["utc_offset"]):
            yield f"time {record['taken']}{record['utc_offset'] or ''} for {time[0]}"
    keywords = reference.get("XMP:Subject") or reference.get("IPTC:Keywords") or []
    if missing := {str(keyword) for keyword in (keywords if isinstance(keywords, list) else [keywords])} - set(
        record["keywords"]
    ):
        yield f"keywords {sorted(missing)!a} are missing"


def main(directories):
    with tempfile.TemporaryDirectory() as os.environ["GEOTAGGER_HOME"]:
        lines = capture_output(sys.executable, "-m", "geotagger_desktop", "scan", "--json", *directories).splitlines()
    records_by_path = {Path(record["folder"], record["file"]): record for record in map(json.loads, lines)}
    agreement_count = 0
    for reference in json.loads(
        capture_output("exiftool", "-j", "-n", "-G", *(f"-{tag}" for tag in TAGS), *records_by_path)
    ):
        disagreements = list(find_disagreements(records_by_path[Path(reference["SourceFile"])], reference))
        agreement_count += not disagreements
        for item in disagreements:
            print(f"{reference['SourceFile']}: {item}")
    version = capture_output("exiftool", "-ver").strip()
    print(f"{agreement_count} of {len(records_by_path)} files agree with ExifTool {version}")


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
