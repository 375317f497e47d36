"""The peer of `collabscope annotate` with a kNN coder.

Usage: peer_annotate.py train CODED_FOLDER MODEL_PREFIX, then peer_annotate.py annotate LOG MODEL_PREFIX OUT_FOLDER.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from peer_text import embed, knn, learn_vectors, normalise_all


def train(folder: Path, prefix: Path) -> None:
    """Stores the vectors and the coded examples. This is not timed."""
    chats = pd.concat(pd.read_csv(path, dtype=str, keep_default_na=False) for path in sorted(folder.glob("*.csv")))
    normalised = normalise_all(chats, chats)
    learn_vectors(normalised, 50, prefix)
    labels, codes = pd.factorize(chats.code)
    vectors = embed(normalised, prefix)
    reasons = np.array([f'"{text}" ({code})' for text, code in zip(chats.text, chats.code, strict=True)])
    np.savez(prefix, vectors=vectors, labels=labels, codes=np.array(codes, dtype=str), reasons=reasons)


def annotate(path: Path, prefix: Path, out: Path) -> None:
    """Codes the chats and actions, and writes the events and counts."""
    coder = dict(np.load(f"{prefix}.npz"))
    log = pd.read_csv(path, dtype={"text": str}, keep_default_na=False).sort_values(["team", "time"], kind="stable")
    is_chat = log.event == "chat"
    normalised = normalise_all(log, log[is_chat])
    which, distinct = pd.factorize(np.array(normalised, dtype=object))
    queries = embed(list(distinct), prefix)
    shares, nearest = knn(queries, coder["vectors"], coder["labels"], len(coder["codes"]))
    log.loc[is_chat, "normalized"] = normalised
    log.loc[is_chat, "code"] = coder["codes"][shares.argmax(axis=1)][which]
    log.loc[is_chat, "confidence"] = shares.max(axis=1).round(4)[which]
    log.loc[is_chat, "reason"] = np.array([" | ".join(row) for row in coder["reasons"][nearest].tolist()], object)[
        which
    ]

    has_plan = ((log.code == "CP") | (log.event == "calculator")).groupby([log.team, log.level]).cummax()
    by_rule = np.select([log.event.isin(["zoom", "submit"]), has_plan], ["CM", "CE"], "CEU")
    log.loc[~is_chat, ["code", "reason"]] = np.column_stack([by_rule, np.full(len(log), "rule")])[~is_chat]
    out.mkdir(exist_ok=True)
    log.to_csv(out / "events.csv", index=False)
    log.groupby(["team", "player", "code"]).size().unstack(fill_value=0).to_csv(out / "counts.csv")


if __name__ == "__main__":
    paths = [Path(argument) for argument in sys.argv[2:]]
    if sys.argv[1] == "train":
        train(*paths)
    else:
        annotate(*paths)
