"""Write accounts.csv and accounts-next.csv: two quarters of invented credit-card accounts."""

from pathlib import Path

import numpy as np
import polars as pl


def quarter(rng, first_id, n_rows, online_share):
    utilisation = np.round(100 * rng.beta(1.3, 2.0, n_rows)).astype(int)
    late_payments = rng.poisson(0.15 + utilisation / 200)
    months_open = rng.integers(1, 121, n_rows)
    income = np.round(rng.lognormal(10.7, 0.45, n_rows), -2).astype(int)
    channel = np.where(
        rng.random(n_rows) < online_share, "online", rng.choice(["branch", "broker"], n_rows)
    )
    log_odds = (
        -4.9
        + 0.025 * utilisation
        + 0.9 * late_payments
        + 0.9 * (months_open <= 18)
        + 0.6 * (channel == "broker")
        - 0.8 * np.log(income / 44_000)
    )
    has_defaulted = rng.random(n_rows) < 1 / (1 + np.exp(-log_odds))
    return pl.DataFrame(
        {
            "account_id": [f"A{number:05}" for number in range(first_id, first_id + n_rows)],
            "channel": channel,
            "region": rng.choice(["north", "south", "east", "west"], n_rows),
            "months_open": months_open,
            "income": pl.Series(income).scatter(rng.choice(n_rows, n_rows // 25), None),
            "utilisation": utilisation,
            "late_payments": late_payments,
            "status": np.where(has_defaulted, "default", "paid"),
        }
    )


rng, folder = np.random.default_rng(11), Path(__file__).parent
quarter(rng, 1, 6_000, online_share=0.3).write_csv(folder / "accounts.csv")
quarter(rng, 6_001, 3_000, online_share=0.45).write_csv(folder / "accounts-next.csv")
