-- One command or one Save. While it is open, drafts may lie beside its sidecars.
CREATE TABLE journal_entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    label TEXT NOT NULL,
    written_at TEXT NOT NULL,
    is_open INTEGER NOT NULL
);
-- One sidecar, recorded before it is written. `old` is its former bytes, deflated, and NULL if it was new.
CREATE TABLE journal_changes (
    id INTEGER PRIMARY KEY,
    entry INTEGER NOT NULL REFERENCES journal_entries ON DELETE CASCADE,
    photo INTEGER NOT NULL,
    file BLOB NOT NULL,
    sidecar BLOB NOT NULL,
    old BLOB,
    new_hash BLOB NOT NULL,
    fields BLOB NOT NULL
);
CREATE INDEX journal_changes_by_entry ON journal_changes (entry);
