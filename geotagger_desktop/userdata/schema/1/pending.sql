-- One action of a person, and for each group of photos in it the edits that are not saved yet.
CREATE TABLE pending_actions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    label TEXT NOT NULL,
    groups BLOB NOT NULL
);
