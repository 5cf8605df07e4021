-- Rows are never deleted: a file that is not where we saw it may lie on a drive that is unplugged.
CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    photo INTEGER NOT NULL,
    path BLOB UNIQUE,
    fingerprint TEXT NOT NULL,
    shot TEXT NOT NULL
);
CREATE INDEX files_by_photo ON files (photo);
CREATE INDEX files_by_fingerprint ON files (fingerprint);
CREATE TABLE photos (
    id INTEGER PRIMARY KEY AUTOINCREMENT
);
