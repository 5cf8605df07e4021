"""Limits the memory that the C allocator retains for the window's job threads."""

import ctypes
import platform

MAX_ARENA_COUNT = 2
_M_ARENA_MAX = -8  # From glibc's malloc.h.


def limit_malloc_arenas() -> None:
    """Make all threads share `MAX_ARENA_COUNT` arenas. Call it before any job starts.

    glibc otherwise creates up to eight per core, and memory that is freed in one cannot be reused by another.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, MAX_ARENA_COUNT)
