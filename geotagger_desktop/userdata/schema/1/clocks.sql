CREATE TABLE clock_corrections (
    camera TEXT NOT NULL,
    first_day TEXT NOT NULL,
    last_day TEXT NOT NULL,
    shift_seconds REAL NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (camera, first_day)
);
