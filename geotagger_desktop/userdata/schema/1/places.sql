CREATE TABLE saved_places (
    name TEXT PRIMARY KEY,
    lat REAL NOT NULL,
    lon REAL NOT NULL,
    radius_km REAL NOT NULL
);
