-- One row. `revision` increases with every change to a photo or an estimate.
CREATE TABLE catalog_state (
    identity INTEGER NOT NULL,  -- Random, so that a process notices a rebuilt catalog.
    revision INTEGER NOT NULL,
    last_photo_id INTEGER NOT NULL,
    world_edition TEXT NOT NULL
);
INSERT INTO catalog_state VALUES (random(), 0, 0, '');

-- Files, as the scanner read them.

CREATE TABLE volumes (
    id INTEGER PRIMARY KEY,
    mount_path BLOB NOT NULL UNIQUE
);
CREATE TABLE directories (
    id INTEGER PRIMARY KEY,
    path BLOB NOT NULL UNIQUE,  -- Ends with the separator, so that a subtree is a range.
    volume_id INTEGER NOT NULL REFERENCES volumes,
    search_text TEXT NOT NULL
);
CREATE TABLE files (
    directory_id INTEGER NOT NULL REFERENCES directories,
    stem BLOB NOT NULL,  -- Only files with equal stems can form one photo.
    name BLOB NOT NULL,
    stat_signature TEXT,  -- NULL if the file must be read again.
    info BLOB NOT NULL,  -- FileInfo.
    error TEXT,
    place_id INTEGER REFERENCES places,  -- The gazetteer's names for the file's position; NULL until needed.
    photo_id INTEGER,
    rank INTEGER,  -- The index in Photo.files.
    PRIMARY KEY (directory_id, stem, name)
) WITHOUT ROWID;
CREATE INDEX files_by_photo ON files (photo_id, rank) WHERE photo_id NOT NULL;
CREATE INDEX detached_files ON files (directory_id) WHERE photo_id IS NULL;
CREATE INDEX outdated_files ON files (directory_id) WHERE stat_signature GLOB '* outdated';
CREATE INDEX files_with_errors ON files (directory_id) WHERE error NOT NULL;

-- Stems whose files have changed since they were grouped into photos.
CREATE TABLE stale_stems (
    directory_id INTEGER NOT NULL,
    stem BLOB NOT NULL,
    PRIMARY KEY (directory_id, stem)
) WITHOUT ROWID;
CREATE TRIGGER file_inserted AFTER INSERT ON files BEGIN
    INSERT INTO stale_stems VALUES (new.directory_id, new.stem) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER file_updated AFTER UPDATE OF info ON files WHEN new.info != old.info BEGIN
    INSERT INTO stale_stems VALUES (new.directory_id, new.stem) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER file_deleted AFTER DELETE ON files BEGIN
    INSERT INTO stale_stems VALUES (old.directory_id, old.stem) ON CONFLICT DO NOTHING;
END;

-- Photos. Each `search_text` holds folded names, every one between two newlines.

CREATE TABLE cameras (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    search_text TEXT NOT NULL
);
CREATE TABLE places (
    id INTEGER PRIMARY KEY,
    sublocation TEXT NOT NULL,
    city TEXT NOT NULL,
    region TEXT NOT NULL,
    country TEXT NOT NULL,
    country_code TEXT NOT NULL,
    search_text TEXT NOT NULL,
    UNIQUE (country, region, city, sublocation, country_code)
);
CREATE TABLE keywords (
    id INTEGER PRIMARY KEY,
    path BLOB NOT NULL UNIQUE,  -- TagPath.
    search_text TEXT NOT NULL
);
-- A photo has a saved version, whose `id` is the photo's. If pending edits change it, it also has a pending version,
-- whose `id` is negated.
CREATE TABLE photos (
    id INTEGER PRIMARY KEY,
    is_superseded INTEGER NOT NULL DEFAULT FALSE,  -- A saved version that has a pending version.
    directory_id INTEGER NOT NULL REFERENCES directories,
    camera_id INTEGER NOT NULL REFERENCES cameras,
    place_id INTEGER NOT NULL REFERENCES places,
    origin TEXT,
    rating INTEGER NOT NULL,
    label TEXT,  -- Folded.
    needs_estimate INTEGER NOT NULL,
    day TEXT NOT NULL,  -- YYYYMMDD, as precise as it is known; empty if it is not.
    wall_seconds REAL,
    has_own_text INTEGER NOT NULL,  -- A pending version has rows in photo_texts and photo_points only if they differ.
    has_own_point INTEGER NOT NULL,
    layout_hash INTEGER NOT NULL,  -- Covers the values that stops depend on.
    stem BLOB NOT NULL,
    fingerprint TEXT NOT NULL
);
CREATE INDEX photos_by_stem ON photos (directory_id, stem);
CREATE TABLE pending_metadata (
    photo_id INTEGER PRIMARY KEY,
    metadata BLOB NOT NULL
);
CREATE TABLE photo_keywords (
    version_id INTEGER NOT NULL,
    keyword_id INTEGER NOT NULL REFERENCES keywords,
    is_automatic INTEGER NOT NULL,
    PRIMARY KEY (version_id, keyword_id)
) WITHOUT ROWID;
CREATE INDEX photo_keywords_by_keyword ON photo_keywords (keyword_id);
CREATE TABLE tagging_inputs (
    version_id INTEGER PRIMARY KEY,
    camera TEXT NOT NULL,
    wall_microseconds INTEGER,  -- NULL unless the capture time is known to the second.
    feedback BLOB,  -- TagFeedback; NULL if it is empty.
    has_automatic_values INTEGER NOT NULL
);
CREATE INDEX burst_frames ON tagging_inputs (camera, wall_microseconds) WHERE wall_microseconds NOT NULL;
-- File name, caption and title. The trigram index serves GLOB patterns.
CREATE VIRTUAL TABLE photo_texts USING fts5 (search_text, tokenize = 'trigram case_sensitive 1', detail = none);
CREATE VIRTUAL TABLE photo_points USING rtree (id, south, north, west, east);

-- The revision at which each photo was last added, changed or removed.
CREATE TABLE photo_changes (
    photo_id INTEGER PRIMARY KEY,
    revision INTEGER NOT NULL
);
CREATE INDEX photo_changes_by_revision ON photo_changes (revision);
-- The user store's pending actions that the pending versions reflect.
CREATE TABLE applied_actions (
    id INTEGER PRIMARY KEY,
    size INTEGER NOT NULL,
    photo_ids BLOB NOT NULL
);

-- Scopes. A scope is a directory tree whose photos are evidence for each other, with the options for locating them.

CREATE TABLE scopes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    options BLOB NOT NULL UNIQUE,
    synchronized_revision INTEGER,  -- Of photo_changes; NULL for a new scope.
    learned_revision INTEGER NOT NULL DEFAULT 0,  -- Up to here its photos are in the user's reference index.
    clock_hash INTEGER,
    roots BLOB,  -- The directories that its photos were selected from.
    track_paths BLOB
);
CREATE TABLE trips (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    scope_id INTEGER NOT NULL REFERENCES scopes,
    first_seconds REAL NOT NULL,
    last_seconds REAL NOT NULL,
    revision INTEGER NOT NULL,
    located_revision INTEGER,  -- The value of `revision` that its estimates were computed from.
    inputs_hash INTEGER,  -- Covers the tracks, packs and settings that they were computed from.
    result BLOB  -- GeolocationResult, without the estimates.
);
CREATE INDEX trips_by_scope ON trips (scope_id, first_seconds);
-- Photos of a trip with no long pause between them. A change of position affects only the stops of its outing.
CREATE TABLE outings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    trip_id INTEGER NOT NULL REFERENCES trips,
    is_stale INTEGER NOT NULL DEFAULT TRUE,
    stops BLOB,  -- These three are the columns of a PhotoListing.
    titles TEXT,
    photos BLOB
);
CREATE INDEX outings_by_trip ON outings (trip_id);
CREATE INDEX stale_outings ON outings (trip_id) WHERE is_stale;
CREATE TABLE scope_photos (
    scope_id INTEGER NOT NULL REFERENCES scopes,
    photo_id INTEGER NOT NULL,
    is_removed INTEGER NOT NULL DEFAULT FALSE,
    added_revision INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    trip_id INTEGER,
    outing_id INTEGER,
    has_features INTEGER NOT NULL DEFAULT FALSE,
    wall_seconds REAL,  -- These two are copies from `photos`, to detect what a change has changed.
    layout_hash INTEGER,
    PRIMARY KEY (scope_id, photo_id)
) WITHOUT ROWID;
CREATE INDEX scope_photos_by_revision ON scope_photos (scope_id, revision);
CREATE INDEX scope_photos_by_outing ON scope_photos (outing_id);
CREATE TABLE estimates (
    scope_id INTEGER NOT NULL REFERENCES scopes,
    photo_id INTEGER NOT NULL,
    lat REAL NOT NULL,
    lon REAL NOT NULL,
    radius_95_km REAL NOT NULL,
    place_id INTEGER NOT NULL REFERENCES places,
    estimate BLOB NOT NULL,  -- LocationEstimate.
    PRIMARY KEY (scope_id, photo_id)
) WITHOUT ROWID;
CREATE INDEX estimates_by_place ON estimates (scope_id, place_id, lat, lon, radius_95_km);

-- Duplicates. An image is the content of the photos with one fingerprint, so moves and edits invalidate nothing here.

CREATE INDEX photos_by_fingerprint ON photos (fingerprint);
CREATE TABLE images (
    id INTEGER PRIMARY KEY,
    fingerprint TEXT NOT NULL UNIQUE,
    camera_id INTEGER NOT NULL REFERENCES cameras,
    seconds REAL,  -- The camera's own wall-clock time; NULL if it cannot identify a burst.
    pixel_count INTEGER NOT NULL,
    byte_count INTEGER NOT NULL,
    sharpness REAL,  -- Measured only for the images in similar pairs.
    is_searched INTEGER NOT NULL DEFAULT FALSE,  -- Its candidates have been added to image_pairs.
    signature BLOB NOT NULL  -- Perceptual hashes; all zero for a video.
);
CREATE INDEX unsearched_images ON images (id) WHERE NOT is_searched;
CREATE TABLE image_pairs (
    first_id INTEGER NOT NULL REFERENCES images,
    second_id INTEGER NOT NULL REFERENCES images,
    kind TEXT,  -- GroupKind; NULL until the pair is compared. A pair of different photos is deleted.
    PRIMARY KEY (first_id, second_id)
) WITHOUT ROWID;
CREATE TABLE content_hashes (
    path BLOB PRIMARY KEY,
    stat_signature TEXT NOT NULL,
    sha256 BLOB NOT NULL
) WITHOUT ROWID;
