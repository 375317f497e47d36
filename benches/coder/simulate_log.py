"""Makes simulated logs of any size from the demo's, for the benchmarks."""

import csv
import random
from pathlib import Path


def reworded(chat: str, pool: list[str], rng: random.Random) -> str:
    """Joins half the chats to another and mistypes a tenth, so that distinct chats keep growing with the log."""
    if rng.random() < 0.5:
        chat += " " + rng.choice(pool)
    if rng.random() < 0.1 and len(chat) > 3:
        at = rng.randrange(len(chat) - 1)
        chat = chat[:at] + chat[at + 1] + chat[at] + chat[at + 2 :]
    return chat


def write_log(demo_log: Path, copies: int, path: Path) -> int:
    """Writes `copies` differently worded copies of the demo's teams, without codes. Returns the number of events."""
    with demo_log.open(newline="", encoding="utf-8") as source:
        rows = [row for row in csv.DictReader(source) if row["event"] != "solved"]
    pool = [row["text"] for row in rows if row["text"]]
    rng = random.Random(1)
    with path.open("w", newline="", encoding="utf-8") as out:
        writer = csv.writer(out)
        writer.writerow(["team", "player", "time", "level", "event", "text"])
        for copy in range(copies):
            for row in rows:
                text = row["text"] and reworded(row["text"], pool, rng)
                writer.writerow(
                    [f"c{copy}-{row['team']}", row["player"], row["time"], row["level"], row["event"], text]
                )
    return copies * len(rows)
