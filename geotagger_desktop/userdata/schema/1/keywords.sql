CREATE TABLE listed_keywords (
    path BLOB PRIMARY KEY,
    keyword BLOB NOT NULL
);
CREATE TABLE keyword_habits (
    photo INTEGER PRIMARY KEY,
    habit BLOB NOT NULL
);
CREATE TABLE keyword_revision (number INTEGER NOT NULL);
INSERT INTO keyword_revision VALUES (0);
