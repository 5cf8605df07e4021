"""Sidecar files on disk: `merge` and `rollback` compute their new content, and `atomic_replace` writes it."""
