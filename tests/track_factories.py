"""A walk north from Zermatt, from 10:00 to 10:59 local time on 3 May 2024, at 0.001° and 10 m up per minute."""

START_LAT, LON, START_ALTITUDE_M = 46.02, 7.75, 1600


def write_walk(path):
    points = (
        f'<trkpt lat="{START_LAT + minute / 1000}" lon="{LON}"><ele>{START_ALTITUDE_M + 10 * minute}</ele>'
        f"<time>2024-05-03T08:{minute:02}:00Z</time></trkpt>"
        for minute in range(60)
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"<gpx><trk><trkseg>{''.join(points)}</trkseg></trk></gpx>")
    return path
