"""Building the lexicon from the training text, general English and the teacher."""

from collections import Counter
from dataclasses import replace

import torch
from torch.nn.functional import normalize

from pictomark.encoders.lexicon import RESERVED, Lexicon
from pictomark.encoders.siglip import Siglip
from pictomark.encoders.training.corpus import Corpus
from pictomark.encoders.training.english import common_words
from pictomark.encoders.training.rewrites import ENDINGS, OPENINGS

VECTOR_SIZE = 384
RIDGE = 1.0
# Rarer words in captions are mostly typing slips, which must stay unknown to be respelt.
MIN_COUNT_OUTSIDE_DICTIONARY = 5
# Captions hardly use these, and the frequency list ranks them last.
CONTRACTIONS = ("'s", "'re", "'m", "'ve", "'ll", "'d", "don't", "doesn't", "didn't", "isn't",
                "aren't", "wasn't", "weren't", "can't", "couldn't", "won't", "wouldn't", "hasn't",
                "haven't", "shouldn't")  # fmt: skip


def choose_words(corpus: Corpus, size: int) -> list[str]:
    general = [word for word in common_words() if word.isalpha()]
    dictionary = set(general)
    counts = Counter(word for source in corpus.sources() for words in source for word in words)
    seen = [
        word
        for word, count in counts.most_common()
        if word in dictionary or count >= MIN_COUNT_OUTSIDE_DICTIONARY
    ]
    framing = " ".join(OPENINGS + ENDINGS).split()
    frequent = len(seen) // 4
    ranked = [*seen[:frequent], *CONTRACTIONS, *framing, *seen[frequent:], *general]
    return list(dict.fromkeys(ranked))[:size]


def build_lexicon(corpus: Corpus, teacher: Siglip, size: int) -> Lexicon:
    words = choose_words(corpus, size)
    vectors = teacher.texts(words)
    centred = vectors - vectors.mean(dim=0)
    # Frequent words count for more, so that the kept directions are those that pictures need.
    weights = (torch.arange(len(words)) + 1000.0).rsqrt()
    spread = normalize(centred) * weights[:, None]
    basis = torch.linalg.eigh(spread.T @ spread).eigenvectors.T.flip(0)[:VECTOR_SIZE]
    reduced = centred @ basis.T
    reduced /= reduced.square().mean().sqrt()
    reserved = torch.zeros(len(RESERVED), VECTOR_SIZE)
    return Lexicon([*RESERVED, *words], torch.cat([reserved, reduced]), basis)


def adapted_lexicon(lexicon: Lexicon, corpus: Corpus, encoder: str) -> Lexicon:
    """The same words for another encoder. Its basis is a regression to each caption's mean word."""
    said = torch.stack([lexicon.vectors[lexicon.ids(w)].mean(dim=0) for w, _ in corpus.captions])
    seen = corpus.pictures[[caption.picture for caption in corpus.captions]]
    seen = seen - seen.mean(dim=0)
    basis = torch.linalg.solve(seen.T @ seen + RIDGE * torch.eye(seen.shape[1]), seen.T @ said)
    return replace(lexicon, basis=basis.T, encoder=encoder)
