"""The texts that the teacher is asked about: captions, and wider text made by rule."""

import random
from collections import defaultdict
from typing import NamedTuple

from pictomark.encoders.lexicon import RESERVED, Lexicon
from pictomark.encoders.text import MAX_SENTENCE_WORDS, MAX_WINDOW_WORDS
from pictomark.encoders.training.corpus import Corpus, Words
from pictomark.encoders.training.english import WeightedWords, chained_sentence
from pictomark.encoders.training.grammar import ROOM_SETTINGS, generated
from pictomark.encoders.training.rewrites import NewWords, learner_rewrite

# Of all lessons, and then of each of those kinds.
FROM_GRAMMAR, AS_PARAGRAPHS = 13 / 48, 9 / 48
CAPTION_KINDS = WeightedWords({"caption": 0.32, "rewrite": 0.25, "new words": 0.38, "prose": 0.05})
GRAMMAR_RULES = WeightedWords(
    {"action": 0.52, "interior": 0.28, "outdoors": 0.09, "framing": 0.03, "essay": 0.08}
)
PARAGRAPH_KINDS = WeightedWords({"room": 0.42, "photo": 0.22, "scene": 0.24, "essay": 0.12})


class TrainingText(NamedTuple):
    words: Words
    prose: bool  # It describes no scene.


def make_training_texts(
    corpus: Corpus, lexicon: Lexicon, count: int, seed: int
) -> list[TrainingText]:
    """A larger count adds to a smaller one's, so the teacher's cached answers still serve."""
    sentences, paragraphs = round(count * FROM_GRAMMAR), round(count * AS_PARAGRAPHS)
    return [
        *_from_captions(corpus, lexicon, count - sentences - paragraphs, seed),
        *_from_grammar(sentences, seed),
        *_paragraphs(corpus, paragraphs, seed),
    ]


def _from_captions(corpus: Corpus, lexicon: Lexicon, count: int, seed: int) -> list[TrainingText]:
    rng = random.Random(seed)
    captions = corpus.shuffled_evenly(rng)
    new_words = NewWords(lexicon.words[len(RESERVED) :])
    examples = []
    for number in range(count):
        sentence = captions[number % len(captions)]
        kind = CAPTION_KINDS.draw(rng)
        if kind == "prose":
            sentence = chained_sentence(rng)
        elif kind == "rewrite":
            sentence = learner_rewrite(sentence, rng)
        elif kind == "new words":
            sentence = new_words.put_into(learner_rewrite(sentence, rng), 3, rng)
        examples.append(TrainingText(sentence[:MAX_SENTENCE_WORDS], kind == "prose"))
    return list(dict.fromkeys(examples))


def _from_grammar(count: int, seed: int) -> list[TrainingText]:
    rng = random.Random(seed)
    sentences: dict[TrainingText, None] = {}
    while len(sentences) < count:
        rule = GRAMMAR_RULES.draw(rng)
        sentences[TrainingText(generated(rule, rng), rule in ("essay", "framing"))] = None
    return list(sentences)


def _paragraphs(corpus: Corpus, count: int, seed: int) -> list[TrainingText]:
    """Sentences that belong together: the teacher reads them very differently from one by one."""
    rng = random.Random(seed)
    by_picture: defaultdict[int, list[Words]] = defaultdict(list)
    for caption in corpus.captions:
        by_picture[caption.picture].append(caption.words)
    photos, captions = list(by_picture.values()), corpus.shuffled_evenly(rng)

    def sentences(kind: str) -> list[Words]:
        if kind == "room":
            setting = rng.choice(ROOM_SETTINGS)
            return [generated(rule, rng, setting) for rule in ["room_opening", *["interior"] * 5]]
        if kind == "photo":
            told = rng.choice(photos)
            return [learner_rewrite(words, rng) for words in rng.sample(told, len(told))]
        opening = rng.choice([rng.choice(captions), generated("action", rng)])
        if kind == "essay":
            essay = [generated("essay", rng) for _ in range(5)]
            return [opening, *essay] if rng.random() < 0.3 else essay
        details = rng.choices(["action", "outdoors", "interior"], rng.sample([6, 2, 1], 3), k=5)
        return [opening, *(generated(rule, rng) for rule in details)]

    examples = []
    for _ in range(count):
        kind = PARAGRAPH_KINDS.draw(rng)
        told = sentences(kind)[: rng.choice((2, 3, 4, 5, 5, 6))]
        if rng.random() < 0.12:
            told.insert(rng.randint(0, len(told)), generated("framing", rng))
        examples.append(TrainingText(sum(told, ())[:MAX_WINDOW_WORDS], kind == "essay"))
    return examples
