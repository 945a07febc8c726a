"""Whole fits beside the peers, as a table and a chart."""

import math
from functools import partial

import pandas as pd
import peers
from clock import apart, duration, markdown
from tables import KINDS, make_table

LARGE_SETS = ("adult", "bank-marketing", "shuttle", "flights", "kddcup99")
_R_LOADING = 30
"""Seconds allowed for R to read and convert a table."""
_FAR_BEHIND = {
    "C5.0": ("numeric", "many-class", "mixed", "weighted", "wide", "flights", "kddcup99"),
    "YDF": ("many-category", "flights"),
}
"""The tables on which a peer is well behind the fastest, and which `--quick` spares it."""


def _real(path):
    frame = pd.read_parquet(path)
    return frame.iloc[:, :-1], frame.iloc[:, -1].factorize()[0], None


def _cases(settings):
    rows, columns, seed = settings.rows, settings.columns, settings.seed
    for kind in KINDS:
        shape = (rows // 50, 5000) if kind == "wide" else (rows, columns)
        yield f"{kind}, {shape[0]:,} × {shape[1]:,}", partial(make_table, kind, *shape, seed)
    for name in LARGE_SETS if settings.data else ():
        yield name, partial(_real, settings.data / "data" / "large" / f"{name}.parquet")
    yield "numeric, 1,000,000 × 20", partial(make_table, "numeric", 1_000_000, 20, seed)


def measure(settings):
    """Return the Markdown table, and each case's ratio to its fastest exact peer."""
    exact, rows, ratios = peers.exact_peers(), [], {}
    for label, make in _cases(settings):
        table, times = make(), {}
        ours, n_leaves = apart(partial(peers.gaintree_c45, *table), None)
        for name, peer in exact.items():
            # A peer gets longer only on a table where that is needed to compare it at all.
            cap = settings.cap if name == "J48" else max(settings.cap, 60 * ours)
            cap += _R_LOADING * (name == "C5.0")
            is_hopeless = name in ("C5.0", "J48") and table[0].size > 21_000_000
            is_spared = settings.quick and label.startswith(_FAR_BEHIND.get(name, ()))
            times[name] = None if is_hopeless or is_spared else apart(partial(peer, *table), cap)
        fastest = min((found[0] for found in times.values() if found), default=None)
        for name, peer in peers.BINNED_PEERS.items():
            times[name] = apart(partial(peer, *table, n_leaves), settings.cap)
        ratios[label] = fastest and fastest / ours
        cells = [f"{found[0] / ours:.1f}×" if found else "–" for found in times.values()]
        best = f"**{ratios[label]:.1f}×**" if fastest else "–"
        rows.append([label, f"{n_leaves:,}", duration(ours), best, *cells])
        print(*rows[-1], sep="  ", flush=True)
    header = ["Table", "Leaves", "gaintree", "Fastest exact peer", *exact, *peers.BINNED_PEERS]
    return markdown(header, rows), {label: ratio for label, ratio in ratios.items() if ratio}


def measure_cart(seed):
    """Return the Markdown table of unpruned CART trees."""
    others = {
        "scikit-learn": peers.scikit_learn_full_cart,
        "YDF": partial(peers.ydf_cart, least_rows=1),
    }
    rows = []
    for kind, task in (("numeric", "Classes"), ("quantity", "A quantity")):
        X, y, _ = make_table(kind, 200_000, 20, seed)
        ours, n_leaves, extra = apart(partial(peers.gaintree_full_cart, X, y), None)
        times = [apart(partial(peer, X, y), None) for peer in others.values()]
        cells = [f"{found[0] / ours:.1f}×" if found else "–" for found in times]
        memory = f"{extra / (8 * X.size):.2f}× the table"
        rows.append([f"{task}, 200,000 × 20", f"{n_leaves:,}", duration(ours), *cells, memory])
    return markdown(["Table", "Leaves", "gaintree", *others, "Peak memory beyond the input"], rows)


def chart(ratios):
    left, step, most = 230, 24, math.ceil(max(ratios.values()))
    scale, bottom = 380 / most, 48 + step * len(ratios)
    parts = [
        '<text x="16" y="26" font-weight="bold">Times faster than the fastest exact peer</text>'
    ]
    for at, (label, ratio) in enumerate(ratios.items()):
        y, width = 46 + step * at, ratio * scale
        parts.append(f'<text x="{left - 8}" y="{y + 13}" text-anchor="end">{label}</text>')
        parts.append(f'<rect x="{left}" y="{y}" width="{width:.1f}" height="17" fill="#0072B2"/>')
        parts.append(f'<text x="{left + width + 6:.1f}" y="{y + 13}">{ratio:.1f}×</text>')
    parts.append(f'<path d="M{left + scale:.1f} 40V{bottom}" stroke="#E69F00" stroke-width="2"/>')
    parts.append(
        f'<text x="{left + scale:.1f}" y="{bottom + 16}" text-anchor="middle">the peer</text>'
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 670 {bottom + 30}" width="670" '
        'font-family="Helvetica, Arial, sans-serif" font-size="13" fill="#1f2937">\n'
        '<rect width="100%" height="100%" fill="#fff"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )
