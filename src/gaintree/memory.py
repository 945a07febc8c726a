"""Refusing, before it starts, work that clearly cannot fit in this machine's memory."""

from gaintree.errors import DataError

_ALWAYS_FITS = 200e6


def _room() -> int:
    """Return how many more bytes this process could have if nothing else were running."""
    import proclimits
    import psutil

    budget = proclimits.get_memory_budget()
    most = budget.limit if budget else psutil.virtual_memory().total
    return int(most + psutil.swap_memory().total - psutil.Process().memory_info().rss)


def fits_in_memory(n_bytes: float) -> bool:
    return n_bytes <= _ALWAYS_FITS or n_bytes <= _room()


def require_memory(n_bytes: float, work: str) -> None:
    """Refuse `work` if there is no room for the least that it could take."""
    if not fits_in_memory(n_bytes):
        raise DataError(
            f"{work} needs at least {n_bytes / 1e9:,.1f} GB more memory, and this process has "
            f"{max(_room(), 0) / 1e9:,.1f} GB left. Grow the tree with --cluster local, or "
            "client= in Python, which spills to disk; or use fewer rows or columns."
        )
