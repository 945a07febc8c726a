"""Refusing, before it starts, work that clearly cannot fit in this machine's memory."""

from pathlib import Path

from gaintree.errors import DataError

_ALWAYS_FITS = 200e6
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def _room() -> int:
    """Return how many more bytes this process could have if nothing else were running."""
    import psutil

    limits = [Path(name).read_text().strip() for name in _CONTAINER_LIMITS if Path(name).exists()]
    most = min([psutil.virtual_memory().total, *(int(text) for text in limits if text.isdigit())])
    return int(most + psutil.swap_memory().total - psutil.Process().memory_info().rss)


def fits_in_memory(n_bytes: float) -> bool:
    return n_bytes <= _ALWAYS_FITS or n_bytes <= _room()


def require_memory(n_bytes: float, work: str) -> None:
    """Refuse `work` if there is no room for the least that it could take."""
    if not fits_in_memory(n_bytes):
        raise DataError(
            f"{work} needs at least {n_bytes / 1e9:,.1f} GB more memory, and this machine has "
            f"{max(_room(), 0) / 1e9:,.1f} GB left. Grow the tree with --cluster local, or "
            "client= in Python, which spills to disk; or use fewer rows or columns."
        )
