"""Queries for the estimates whose 95% radius exceeds a threshold."""

from sqlite3 import Connection


def find_trips_with_wide_estimates(
    connection: Connection, scope_id: int | None, min_radius_95_km: float
) -> list[tuple[int, int, int]]:
    """Return the id, revision and inputs hash of each up-to-date trip that has such an estimate, newest trip first."""
    statement = """SELECT id, revision, inputs_hash FROM trips
        WHERE scope_id = :scope_id AND located_revision = revision AND EXISTS (
            SELECT 1 FROM outings CROSS JOIN scope_photos ON outing_id = outings.id
            CROSS JOIN estimates ON estimates.scope_id = :scope_id AND estimates.photo_id = scope_photos.photo_id
            WHERE outings.trip_id = trips.id AND radius_95_km > :radius)
        ORDER BY first_seconds DESC"""
    return connection.execute(statement, {"scope_id": scope_id, "radius": min_radius_95_km}).fetchall()
