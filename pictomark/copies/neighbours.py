"""Which few texts are worth comparing with each text, by locality-sensitive hashing.

Texts fall in one bucket when they share a value of their MinHash signatures. Each votes only for
the first two in its bucket, so the work stays linear when thousands are alike. A library's index
would return the whole bucket to each of them.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import IO, Literal

import numpy as np
from datasketch import MinHash
from numpy.typing import NDArray

# With this many, 24 words that two essays of 200 share give about seven votes.
PERMUTATIONS = 128
FEWEST_VOTES, MOST_NEIGHBOURS = 2, 5
BLOCK = 1_024
NOBODY = -1
Numbers = NDArray[np.int64]


class NeighbourIndex:
    """Texts are numbered as they are added. Signatures and votes lie in two empty files."""

    def __init__(self, signatures: IO[bytes], votes: IO[bytes]) -> None:
        self._signatures, self._votes, self._count = signatures, votes, 0
        self._minhash = MinHash(PERMUTATIONS, hashfunc=int)
        self._block = np.zeros((PERMUTATIONS, BLOCK), np.uint32)

    def add(self, hashes: Sequence[int]) -> None:
        self._minhash.clear()
        self._minhash.update_batch(hashes)
        self._block[:, self._count % BLOCK] = self._minhash.hashvalues
        self._count += 1
        if self._count % BLOCK == 0:
            self._signatures.write(self._block.tobytes())

    def neighbours(
        self, authors: Numbers, after_block: Callable[[], None]
    ) -> Iterator[tuple[int, list[int]]]:
        """Each text that has any, with the likest first. An author's own texts are left out."""
        self._signatures.write(self._block.tobytes())
        self._signatures.flush()
        blocks = self._count // BLOCK + 1
        self._votes.truncate(2 * blocks * self._block.nbytes)
        _, first_texts, numbers = np.unique(authors, return_index=True, return_inverse=True)
        by_author = np.argsort(first_texts[numbers], kind="stable")
        chosen = np.full((2, blocks * BLOCK), NOBODY, np.int32)
        for column in range(PERMUTATIONS):
            values = _mapped(self._signatures, blocks, "r")[:, column].ravel()[by_author]
            chosen[:, by_author] = _first_two(values, authors[by_author], by_author)
            for vote, its in enumerate(chosen):
                _mapped(self._votes, blocks, "r+")[:, 2 * column + vote] = its.reshape(blocks, -1)
        for block in range(blocks):
            votes = _mapped(self._votes, blocks, "r")[block]
            for text, rows in groupby(_most_voted(votes), itemgetter(0)):
                yield block * BLOCK + text, [other for _, other in rows]
            after_block()


def _mapped(file: IO[bytes], blocks: int, mode: Literal["r", "r+"]) -> NDArray[np.int32]:
    """By block, column and text. Mapped anew each time, so that its pages leave memory again."""
    return np.memmap(file, np.int32, mode).reshape(blocks, -1, BLOCK)


def _first_two(values: NDArray[np.int32], authors: Numbers, texts: Numbers) -> Numbers:
    """For each text, a text of each of the first two other authors who have its value."""
    order = np.sort(values.astype(np.int64) << 32 | np.arange(len(values))) & 0xFFFF_FFFF
    values, authors = values[order], authors[order]
    new_bucket = np.r_[True, values[1:] != values[:-1]]
    new_author = new_bucket | np.r_[True, authors[1:] != authors[:-1]]
    # An author's texts in one bucket make a group, for which the first of them stands.
    group, bucket = np.cumsum(new_author) - 1, np.cumsum(new_bucket) - 1
    bounds = np.r_[group[new_bucket], group[-1] + 1]
    wanted = bounds[bucket] + np.arange(2)[:, None]
    wanted += wanted >= group
    standing = texts[order[new_author]].take(wanted, mode="clip")
    chosen: Numbers = np.empty_like(wanted)
    chosen[:, order] = np.where(wanted < bounds[bucket + 1], standing, NOBODY)
    return chosen


def _most_voted(votes: NDArray[np.int32]) -> Iterator[tuple[int, int]]:
    """Pairs of a text in the block and a neighbour, in the order of the texts."""
    pairs, counts = np.unique((np.arange(BLOCK) << 32 | votes)[votes != NOBODY], return_counts=True)
    pairs, counts = pairs[counts >= FEWEST_VOTES], counts[counts >= FEWEST_VOTES]
    pairs = pairs[np.lexsort((-counts, pairs >> 32))]
    texts, others = pairs >> 32, pairs & 0xFFFF_FFFF
    best = np.arange(len(texts)) - np.searchsorted(texts, texts) < MOST_NEIGHBOURS
    return zip(texts[best].tolist(), others[best].tolist(), strict=True)
