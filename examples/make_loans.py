"""Write loans.csv: invented applications whose risk follows a few noisy rules."""

from pathlib import Path

import numpy as np
import polars as pl

N_ROWS = 1000

rng = np.random.default_rng(7)
income = np.round(rng.lognormal(10.7, 0.45, N_ROWS), -2)
amount = np.round(rng.lognormal(9.2, 0.6, N_ROWS), -2)
late_payments = rng.poisson(0.7, N_ROWS)
job = rng.choice(
    ["permanent", "fixed-term", "self-employed", "none"], N_ROWS, p=[0.5, 0.2, 0.2, 0.1]
)
home = rng.choice(["owned", "rented", "family"], N_ROWS, p=[0.4, 0.45, 0.15])
risk = np.select(
    [
        (late_payments >= 2) & (home != "owned"),
        job == "none",
        (income < 36_000) & (amount > 10_000),
        late_payments >= 2,
    ],
    [0.85, 0.75, 0.7, 0.2],
    default=0.06,
)
loans = {
    "loan_id": [f"L{number:04}" for number in range(1, N_ROWS + 1)],
    "age": rng.integers(21, 70, N_ROWS),
    "job": job,
    "home": home,
    "income": pl.Series(income.astype(int)).scatter(rng.choice(N_ROWS, 40), None),
    "amount": amount.astype(int),
    "late_payments": late_payments,
    "status": np.where(rng.random(N_ROWS) < risk, "default", "repaid"),
}
pl.DataFrame(loans).write_csv(Path(__file__).with_name("loans.csv"))
