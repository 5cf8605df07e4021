CREATE TABLE rejected_guesses (
    photo INTEGER NOT NULL,
    lat REAL NOT NULL,
    lon REAL NOT NULL,
    radius_km REAL NOT NULL,
    PRIMARY KEY (photo, lat, lon, radius_km)
);
