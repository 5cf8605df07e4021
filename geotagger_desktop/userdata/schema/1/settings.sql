CREATE TABLE settings (
    section TEXT PRIMARY KEY,
    value BLOB NOT NULL
);
