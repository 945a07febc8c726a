"""Time whole fits beside the peers: python benchmarks/speed.py --help"""

import argparse
import time

from peers import LEARNERS
from tables import KINDS, make_table


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=200_000)
    parser.add_argument("--kind", choices=KINDS, default="numeric")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    settings = parser.parse_args()
    table, ours = make_table(settings.kind, settings.rows, seed=settings.seed), None
    for name, prepare in LEARNERS.items():
        fit, started = prepare(*table, settings.threads), time.perf_counter()
        n_leaves, seconds = fit(), time.perf_counter() - started
        ours = ours or seconds
        print(f"{name:<14}{seconds:7.2f} s {seconds / ours:6.1f}× {n_leaves:8,} leaves")


if __name__ == "__main__":
    main()
