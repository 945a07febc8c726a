"""Write rents.csv: 800 invented flats, and the monthly rent of each."""

import csv
import random
from pathlib import Path

PRICE_PER_M2 = {"centre": 24, "harbour": 22, "old town": 17, "north": 13, "airport": 12}

rng = random.Random(7)
with Path(__file__).with_name("rents.csv").open("w", newline="") as file:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["flat_id", "district", "area_m2", "floor", "lift", "built", "rent"])
    for number in range(1, 801):
        district = rng.choice(list(PRICE_PER_M2))
        area = round(rng.triangular(25, 130, 55))
        floor, built = rng.randint(0, 7), rng.randint(1920, 2022)
        has_lift = rng.random() < (0.85 if built > 1975 else 0.3)
        rent = 250 + area * PRICE_PER_M2[district]
        if built >= 2005:
            rent *= 1.15
        if floor >= 4 and not has_lift:
            rent *= 0.85
        rent = 5 * round(rent * rng.gauss(1, 0.08) / 5)
        year = "" if rng.random() < 0.05 else built
        lift = "yes" if has_lift else "no"
        writer.writerow([f"F{number:04}", district, area, floor, lift, year, f"${rent}"])
