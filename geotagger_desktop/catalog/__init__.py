"""The catalog: a rebuildable SQLite index of files, photos and estimates, and the scanner that fills it.

`schema.sql` documents the tables. The other modules hold the statements for one group of tables each, as functions of
a connection, so that a service can combine them in one transaction.
"""
