-- A collection has either a filter or picked photos.
CREATE TABLE collections (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    filter BLOB
);
CREATE TABLE picked_photos (
    collection INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE,
    photo INTEGER NOT NULL,
    PRIMARY KEY (collection, photo)
) WITHOUT ROWID;
