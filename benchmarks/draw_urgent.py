"""Draw the reviews of data/urgent_dev.json and urgent_test.json, and print them unlabelled.

Usage: python benchmarks/draw_urgent.py DATA_FOLDER
"""

import hashlib
import json
import sys
from pathlib import Path

import pandas as pd

# Source, text column, rating column, top of the rating scale, and low reviews to draw.
SOURCES = [
    ("aspects/seen/services.jsonl", "text", None, None, 150),
    ("aspects/seen/phone_orders.jsonl", "text", None, None, 30),
    ("aspects/seen/phones.jsonl", "text", None, None, 20),
    ("exports/play_store.csv", "content", "score", 5, 20),
    ("exports/restaurants.csv", "review_text", "review_rating", 5, 30),
    ("hotels/train.parquet", "text", "overall", 5, 36),
    ("other/lounges.csv", "content", "overall_rating", 10, 14),
]
# Each net with the most that it may give. The last fills the sets.
NETS = [
    (r"racis|discriminat|sexis|homophob|prejudic|bigot|wheelchair|handicap|foreigner", 16),
    (
        r"legal|illegal|lawyer|solicitor|attorney|sue\b|suing|lawsuit|ombudsman|fca\b|bbb\b"
        r"|trading standards|charge ?back|disput|consumer (?:court|forum)|small claims|regulator",
        24,
    ),
    (
        r"my (?:own )?money|funds|withdraw|(?:locked|blocked|frozen?|suspended) (?:out|my)"
        r"|account (?:\w+ ){0,3}(?:locked|blocked|frozen|suspended|disabled|restricted)",
        44,
    ),
    (r"fraud|scam|stole|steal|theft|thie[fv]|robbed|hack|unauthori|charged (?:\w+ )?twice", 70),
    (
        r"danger|unsafe|injur|poison|sick\b|vomit|hospital\b|fire\b|burn|explod|assault|attack"
        r"|threat|bed ?bug|bitten|hazard|police",
        60,
    ),
    (r"cancel|uninstall|delet|switch(?:ing)? to|clos(?:e|ing) my|leaving|elsewhere|moving to", 300),
]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def candidates(data: Path) -> pd.DataFrame:
    """Return the distinct short reviews, in a seeded order."""
    parts = []
    for source, column, rating, top, _ in SOURCES:
        path = data / source
        if path.suffix == ".jsonl":
            table = pd.read_json(path, lines=True)
        else:
            table = pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path)
        part = pd.DataFrame({"source": source, "column": column, "row": range(len(table))})
        part["text"] = table[column].fillna("").astype(str).to_numpy()
        if rating and top:
            stars = table[rating].astype(str).str.extract(r"(\d+)")[0].astype(float).to_numpy()
            part = part.assign(rating=stars, rating_max=top, low=stars <= 0.4 * top)
            part["pleased"] = stars > 0.6 * top
        else:
            said = [set(labels.values()) for labels in table["labels"]]
            part["low"] = ["negative" in own and "positive" not in own for own in said]
            part["pleased"] = [own == {"positive"} for own in said]
        parts.append(part)
    pool = pd.concat(parts, ignore_index=True)
    pool = pool[pool.text.str.split().str.len().between(4, 120)]
    pool = pool[~pool.text.str.lower().str.replace(r"\W", "", regex=True).duplicated()]
    return pool.assign(order=[digest("0" + text) for text in pool.text]).sort_values("order")


def draw(data: Path) -> pd.DataFrame:
    """Return 600 reviews, dealt in turn to dev and test."""
    pool = candidates(data)
    low = [pool[pool.low & (pool.source == source[0])].head(source[-1]) for source in SOURCES]
    drawn = pd.concat(low).assign(stratum="low")
    for net, most in NETS:
        rest = pool[~pool.pleased].drop(drawn.index, errors="ignore")
        found = rest[rest.text.str.contains(rf"\b(?:{net})", case=False)]
        hotels = found[found.source.str.startswith("hotels")]
        found = found.drop(hotels.index[min(most * 2 // 3, 40) if most < 300 else 6 :])
        found = found.head(min(most, 600 - len(drawn))).sort_values("source", kind="stable")
        drawn = pd.concat([drawn, found.assign(stratum="keyword")])
    return drawn.assign(split=[("dev", "test")[i % 2] for i in range(len(drawn))])


if __name__ == "__main__":
    rows = draw(Path(sys.argv[1])).drop(columns=["low", "pleased", "order"])
    print(json.dumps(json.loads(rows.to_json(orient="records")), indent=1))
