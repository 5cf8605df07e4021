"""The GeoJSON writer (RFC 7946)."""

from pathlib import Path

import msgspec

from geotagger_desktop.export.formats.records import build_record
from geotagger_desktop.export.job import ExportJob


def write_geojson(job: ExportJob, output: Path) -> None:
    """Write a FeatureCollection with a point for each located item."""
    features = []
    for item, _ in job.select_located_items():
        record = build_record(item)
        geometry = {"type": "Point", "coordinates": [record.pop("lon"), record.pop("lat")]}
        features.append({"type": "Feature", "geometry": geometry, "properties": record})
    output.write_bytes(msgspec.json.encode({"type": "FeatureCollection", "features": features}))
    job.report.exported_count = len(features)
