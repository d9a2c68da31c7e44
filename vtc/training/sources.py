"""The true sentences that the network learns from, each with a real or an imagined picture."""

import random
from typing import NamedTuple

from pictomark.encoders.lexicon import Lexicon
from pictomark.encoders.text import MAX_SENTENCE_WORDS, MAX_WINDOW_WORDS
from pictomark.encoders.training.corpus import Corpus, Words
from pictomark.encoders.training.english import WeightedWords
from pictomark.encoders.training.grammar import ROOM_SETTINGS, generated
from pictomark.encoders.training.rewrites import NewWords, learner_rewrite
from pictomark.vtc.training.scenes import tell_scene
from pictomark.vtc.training.swaps import Example, example_of, examples_of

SHARES = {
    "photos": 20, "captions": 41, "scenes": 16, "actions": 9, "places": 9, "new words": 3,
    "asides": 2,
}  # fmt: skip
ASIDES = WeightedWords({"framing": 1, "essay": 1})
MOST_SCENES = 30_000
NEW_WORDS = slice(500, 9_000)  # By rank in the lexicon.


class Sources(NamedTuple):
    examples: dict[str, list[Example]]
    # What each imagined picture shows. They are numbered on from the real ones.
    imagined: list[Words]


def for_learners(corpus: Corpus, lexicon: Lexicon, rng: random.Random) -> Sources:
    """Captions as they are and as learners would put them, and what captions seldom mention."""
    examples: dict[str, list[Example]] = {name: [] for name in SHARES}
    imagined: list[Words] = []

    def add(source: str, shown: Words, told: list[Words], also_true: frozenset[str]) -> None:
        picture, truths = len(corpus.pictures) + len(imagined), also_true.union(shown, *told)
        imagined.append(shown[:MAX_WINDOW_WORDS])
        examples[source] += [example_of(w[:MAX_SENTENCE_WORDS], picture, truths) for w in told]

    photos = examples_of(corpus.captions)
    examples["photos"] = photos + [
        example_of(learner_rewrite(words, rng)[:MAX_SENTENCE_WORDS], picture, truths)
        for words, _, picture, truths in photos
    ]
    texts = list(filter(None, corpus.texts))
    for source in texts:
        # A small source counts for more, so that a large one doesn't drown it.
        for words in source * round((max(map(len, texts)) / len(source)) ** 0.5):
            add("captions", words, [words, learner_rewrite(words, rng)], frozenset())
    new_words = NewWords(lexicon.words[NEW_WORDS])
    for _ in range(min(MOST_SCENES, len(photos))):
        plainest, told, truths = tell_scene(rng, sentences=5)
        add("scenes", plainest + told[0] * rng.randrange(2), told, truths)
        for _ in range(3):
            action = generated("action", rng)
            add("actions", action, [action], frozenset())
        # However odd a word is in its sentence, it is true if the picture shows it.
        for usual in (told[1], learner_rewrite(rng.choice(photos).words, rng)):
            odd = new_words.put_into(usual, 1, rng)
            add("new words", odd, [odd], frozenset())
        place = _place(rng)
        add("places", sum(place, ()), place, frozenset())
        picture = rng.randrange(len(corpus.pictures) + len(imagined))
        examples["asides"].append(
            Example(generated(ASIDES.draw(rng), rng), [], picture, frozenset())
        )
    return Sources({name: found for name, found in examples.items() if found}, imagined)


def _place(rng: random.Random) -> list[Words]:
    if rng.random() < 0.2:
        return [generated("outdoors", rng) for _ in range(2)]
    setting = rng.choice(ROOM_SETTINGS)
    return [generated(rule, rng, setting) for rule in ("room_opening", *["interior"] * 3)]
