"""The peer of `collabscope train`: `fasttext skipgram` and a scikit-learn pipeline of the same features.

Like `train`, it runs 50 epochs, cross-validates over 5 folds of teams, and then fits on everything. It fits one
logistic regression where `train` fits three voters and a blend, which favours the peer.
Usage: peer_train.py CODED_CSV SCRATCH_PREFIX
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from peer_text import embed, knn, learn_vectors, normalise_all
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import cohen_kappa_score


def features(chats: pd.DataFrame, normalised: list[str]) -> sparse.csr_matrix:
    """Word and character n-grams, marks, length and position, and the words of the neighbouring turns by speaker."""
    marked = [f"{text} {'qmark' * ('?' in typed)}" for text, typed in zip(normalised, chats.text, strict=True)]
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, token_pattern=r"\S+").fit_transform(marked)
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), min_df=2).fit_transform(normalised)
    single = TfidfVectorizer(min_df=2, token_pattern=r"\S+").fit_transform(marked)
    position = chats.groupby("team").cumcount() / chats.groupby("team").team.transform("size")
    blocks = [words, characters, np.column_stack([position, np.log1p(chats.text.str.len()) / 4])]
    for step in (1, -1):
        in_team, is_own = chats.team.shift(step) == chats.team, chats.player.shift(step) == chats.player
        near = single[np.roll(np.arange(len(chats)), step)]
        blocks += [sparse.diags(0.5 * (in_team & (is_own == own)).to_numpy()) @ near for own in (True, False)]
    return sparse.hstack(blocks).tocsr()


def main(path: Path, prefix: Path) -> None:
    """Prints the cross-validated kappa."""
    chats = pd.read_csv(path, dtype=str, keep_default_na=False)
    normalised = normalise_all(chats, chats)
    learn_vectors(normalised, 50, prefix)
    means = embed(normalised, prefix)
    labels, codes = pd.factorize(chats.code)
    fold = pd.factorize(chats.team, sort=True)[0] % 5
    votes = np.zeros((len(chats), len(codes)))
    for test in (fold == number for number in range(5)):
        votes[test] = knn(means[test], means[~test], labels[~test], len(codes))[0]
    inputs = sparse.hstack([features(chats, normalised), means, votes]).tocsr()
    guesses = np.zeros_like(labels)
    for test in (fold == number for number in range(5)):
        guesses[test] = LogisticRegression(C=2, max_iter=300).fit(inputs[~test], labels[~test]).predict(inputs[test])
    LogisticRegression(C=2, max_iter=300).fit(inputs, labels)
    print(f"peer kappa {cohen_kappa_score(labels, guesses):.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
