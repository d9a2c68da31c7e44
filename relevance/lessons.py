"""The sentences that the teacher is asked about: captions, and wider text made from them."""

import random
from collections import defaultdict

from encoders.lexicon import RESERVED, Lexicon
from encoders.text import MAX_SENTENCE_WORDS
from encoders.training.corpus import Corpus, Words
from encoders.training.english import WeightedWords, chained_sentence, is_content, tags_of
from encoders.training.rewrites import learner_rewrite

SHARES = {"caption": 0.32, "rewrite": 0.25, "new words": 0.38, "prose": 0.05}


def lesson_sentences(corpus: Corpus, lexicon: Lexicon, count: int, seed: int) -> list[Words]:
    """A larger count extends a smaller one's list, so the teacher's cached answers still serve."""
    rng = random.Random(seed)
    captions = corpus.shuffled_evenly(rng)
    words_by_tag = _words_by_tag(lexicon)
    lessons: list[Words] = []
    for number in range(count):
        sentence = captions[number % len(captions)]
        kind = rng.choices(list(SHARES), list(SHARES.values()))[0]
        if kind == "prose":
            sentence = chained_sentence(rng)
        elif kind == "rewrite":
            sentence = learner_rewrite(sentence, rng)
        elif kind == "new words":
            sentence = _with_new_words(learner_rewrite(sentence, rng), words_by_tag, rng)
        lessons.append(sentence[:MAX_SENTENCE_WORDS])
    return list(dict.fromkeys(lessons))


def _words_by_tag(lexicon: Lexicon) -> dict[str, WeightedWords]:
    weights: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for rank, word in enumerate(lexicon.words[len(RESERVED) :]):
        weights[tags_of((word,))[0]][word] = 1 / (rank + 800)
    return {tag: WeightedWords(words) for tag, words in weights.items()}


def _with_new_words(
    sentence: Words, words_by_tag: dict[str, WeightedWords], rng: random.Random
) -> Words:
    """Show words that captions seldom use at work in a sentence. It needn't make sense."""
    words, tags = list(sentence), tags_of(sentence)
    places = [
        at for at, tag in enumerate(tags) if is_content(words[at], tag) and tag in words_by_tag
    ]
    for at in rng.sample(places, min(len(places), rng.randint(1, 3))):
        words[at] = words_by_tag[tags[at]].draw(rng)
    return tuple(words)
