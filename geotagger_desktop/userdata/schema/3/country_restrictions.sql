-- The countries in which the user says that a photo was taken, as sorted ISO 3166-1 codes separated by spaces.
CREATE TABLE IF NOT EXISTS country_restrictions (photo INTEGER PRIMARY KEY, country_codes TEXT NOT NULL);
