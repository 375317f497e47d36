"""The peers' normalising and averaged fastText vectors: collabscope's method, in pandas and NumPy."""

import re
import subprocess
from functools import cache
from pathlib import Path
from string import ascii_lowercase

import fasttext
import numpy as np
import numpy.typing as npt
import pandas as pd

Floats = npt.NDArray[np.float32]
LEXICONS = Path(__file__).parent / "../../lexicons"
TOKEN = re.compile(r"[a-z]+\d+\b|[a-z]+|\d+(?:[.,]\d+)*")


def entries(name: str) -> list[str]:
    """The lines of a lexicon, without comments."""
    return [line for line in (LEXICONS / name).read_text().splitlines() if line and line[0] != "#"]


SLANG = dict(line.split(" = ") for line in entries("slang.txt"))
RARITY = {line[:-3]: line[-2:] for line in entries("words.txt")} | dict.fromkeys(entries("terms.txt"), "00")


def one_slip_from(word: str) -> set[str]:
    """Every deletion, swap, change and insertion of a letter."""
    splits = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    shorter = {a + b[1:] for a, b in splits} | {a + b[1::-1] + b[2:] for a, b in splits}
    return shorter | {a + letter + b[skip:] for a, b in splits for letter in ascii_lowercase for skip in (0, 1)}


@cache
def resolve(token: str) -> str:
    """Each distinct token is worked out once. Only one slip is corrected, which favours the peer."""
    if token[0].isdigit():
        return "number"
    if token in SLANG or token in RARITY or len(token) < 4:
        return SLANG.get(token, token)
    near = [word for word in one_slip_from(token) if RARITY.get(word, "99") <= "35"]
    return min(near, key=lambda word: (word[0] != token[0], RARITY[word], word), default=token)


@cache
def normalise(text: str, names: frozenset[str]) -> str:
    """Each distinct chat is worked out once."""
    tokens = TOKEN.findall(text.lower().replace("'", ""))
    return " ".join("person" if token in names else resolve(token) for token in tokens)


def normalise_all(log: pd.DataFrame, chats: pd.DataFrame) -> list[str]:
    """The chats' normalised texts, given the whole log for each team's names."""
    names = {
        team: frozenset(p.lower() for p in players) for team, players in log.groupby("team").player.unique().items()
    }
    return [normalise(text, names[team]) for text, team in zip(chats.text, chats.team, strict=True)]


def learn_vectors(normalised: list[str], epochs: int, prefix: Path) -> None:
    """Runs `fasttext skipgram` with collabscope's settings, and far fewer buckets than its slow default."""
    prefix.with_suffix(".txt").write_text("\n".join(normalised) + "\n")
    options = f"-dim 64 -epoch {epochs} -minCount 1 -t 0.0003 -bucket 100000 -thread 1 -verbose 0"
    files = ["-input", str(prefix.with_suffix(".txt")), "-output", str(prefix)]
    subprocess.run(["fasttext", "skipgram", *files, *options.split()], check=True)


def unit(rows: Floats) -> Floats:
    """Rows of length 1, or of zeros."""
    scaled: Floats = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), np.float32(1e-12))
    return scaled


def embed(texts: list[str], prefix: Path) -> Floats:
    """fastText's own sentence vector is the mean of unit-length word vectors."""
    model = fasttext.load_model(f"{prefix}.bin")
    return unit(np.array([model.get_sentence_vector(text) for text in texts]))


def knn(
    queries: Floats, examples: Floats, labels: npt.NDArray[np.int64], classes: int
) -> tuple[Floats, npt.NDArray[np.int64]]:
    """Each class's share of the weighted vote of the 10 nearest examples, and the 3 nearest, by batched products."""
    shares, nearest = np.zeros((len(queries), classes), np.float32), np.zeros((len(queries), 3), int)
    for start in range(0, len(queries), 1024):
        similarity = queries[start : start + 1024] @ examples.T
        top = np.argpartition(similarity, -10, axis=1)[:, -10:]
        weights = np.take_along_axis(similarity, top, axis=1).clip(1e-9)
        np.add.at(shares, (np.arange(start, start + len(top))[:, None], labels[top]), weights)
        nearest[start : start + 1024] = np.take_along_axis(top, np.argsort(-weights, axis=1)[:, :3], axis=1)
    return shares / shares.sum(axis=1, keepdims=True), nearest
