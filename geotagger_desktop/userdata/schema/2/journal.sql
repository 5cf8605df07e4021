-- Move the journal into the attached file. SQLite commits both files atomically.
-- A journal file that has been used is newer than a restored version 1 backup, and keeps its rows.
PRAGMA defer_foreign_keys = ON;
INSERT INTO journal.journal_changes SELECT * FROM main.journal_changes
WHERE NOT EXISTS (SELECT 1 FROM journal.sqlite_sequence WHERE seq > 0);
INSERT INTO journal.journal_entries SELECT * FROM main.journal_entries
WHERE NOT EXISTS (SELECT 1 FROM journal.sqlite_sequence WHERE seq > 0);
DROP TABLE main.journal_changes;
DROP TABLE main.journal_entries;
