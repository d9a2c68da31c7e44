"""Captions rewritten as learners write: short, definite, with pronouns, framing and slips."""

import random
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from lemminflect import getAllInflections, getAllLemmas

from pictomark.encoders.training.corpus import Words
from pictomark.encoders.training.english import AUXILIARIES, WeightedWords, is_content, tags_of

PRONOUNS = {
    **dict.fromkeys(("man", "boy", "guy", "male", "gentleman"), "he"),
    **dict.fromkeys(("woman", "girl", "lady", "female"), "she"),
    **dict.fromkeys(("dog", "cat", "bird", "horse", "bear", "elephant", "giraffe", "cow"), "it"),
}
OPENINGS = (
    "in this picture",
    "in the picture",
    "in the photo i can see",
    "i can see",
    "i see that",
    "i think",
    "it looks like",
    "it seems that",
    "the picture shows",
    "this is a picture of",
    "maybe",
)
ENDINGS = ("now", "in the picture", "right now", "happily", "today")
ARTICLES = ("a", "an", "the")
_PHRASE_STARTS = ("IN", "CC", "TO", "WDT", "WP", "WRB")
_CLAUSE_WORDS = ("who", "that", "which", "while", "as", "and")
_CLOTHING_VERBS = ("wearing", "dressed")


class NewWords:
    """Shows words that captions seldom use at work in a sentence. It needn't make sense."""

    def __init__(self, ranked: Sequence[str]) -> None:
        weights: defaultdict[str, dict[str, float]] = defaultdict(dict)
        for rank, word in enumerate(ranked):
            weights[tags_of((word,))[0]][word] = 1 / (rank + 800)
        self._by_tag = {tag: WeightedWords(words) for tag, words in weights.items()}

    def put_into(self, sentence: Words, most: int, rng: random.Random) -> Words:
        words, tags = list(sentence), tags_of(sentence)
        places = [
            at for at, tag in enumerate(tags) if is_content(words[at], tag) and tag in self._by_tag
        ]
        for at in rng.sample(places, min(len(places), rng.randint(1, most))):
            words[at] = self._by_tag[tags[at]].draw(rng)
        return tuple(words)


def learner_rewrite(words: Words, rng: random.Random) -> Words:
    """A sentence that is still true of the caption's picture."""
    tags = tags_of(words)
    verb_at = _main_verb(words, tags)
    head_at = _subject_head(tags[:verb_at])
    if verb_at is None or head_at is None:
        sentence = list(_shortened(words, tags, rng))
    else:
        plural = tags[head_at] == "NNS" or "and" in words[: head_at + 2]
        subject = _subject(words[: head_at + 1], tags[: head_at + 1], plural, rng)
        rest = _shortened(words[verb_at:], tags[verb_at:], rng)[1:]
        verb = _verb_phrase(words[verb_at], plural, rng)
        sentence = [verb[-1], *rest] if rng.random() < 0.06 else [*subject, *verb, *rest]
    if rng.random() < 0.08:
        sentence[:0] = rng.choice(OPENINGS).split()
    elif rng.random() < 0.03:
        sentence += rng.choice(ENDINGS).split()
    if rng.random() < 0.15:
        sentence = _with_article_slip(sentence, rng)
    return tuple(sentence)


@cache
def _verb_forms(word: str) -> dict[str, str]:
    lemmas = getAllLemmas(word, "VERB").get("VERB")
    inflections = getAllInflections(lemmas[0], "VERB") if lemmas else {}
    forms = {tag: spellings[0] for tag, spellings in inflections.items()}
    return forms if {"VB", "VBZ", "VBG", "VBD"} <= forms.keys() else {}


def _main_verb(words: Words, tags: list[str]) -> int | None:
    for at in range(1, len(words)):
        word, forms = words[at], _verb_forms(words[at])
        if not forms or word in AUXILIARIES or word in _CLOTHING_VERBS:
            continue
        if not (tags[at - 1].startswith("NN") or words[at - 1] in ("is", "are")):
            continue
        # The tagger takes "rides" in "a man rides a bike" for a noun; what follows tells.
        before_phrase = tags[at + 1 : at + 2] in (["DT"], ["IN"], ["PRP$"], ["TO"], ["RB"])
        finite = word == forms["VBZ" if tags[at - 1] == "NN" else "VB"]
        if word == forms["VBG"] or (finite and (tags[at].startswith("VB") or before_phrase)):
            return None if set(words[1:at]) & set(_CLAUSE_WORDS[:-1]) else at
    return None


def _subject_head(tags: list[str]) -> int | None:
    head = None
    for at, tag in enumerate(tags):
        if tag.startswith("NN"):
            head = at
        elif head is not None:
            break
    return head


def _subject(words: Words, tags: list[str], plural: bool, rng: random.Random) -> list[str]:
    pronoun = "they" if plural else PRONOUNS.get(words[-1])
    if pronoun and rng.random() < 0.25:
        return [pronoun]
    if rng.random() < 0.2:
        return list(words)
    noun_phrase = [word for word, tag in zip(words, tags, strict=True) if tag not in ("DT", "CD")]
    kept = noun_phrase[-rng.choice((1, 1, 1, 2)) :]
    if rng.random() < 0.65:
        return ["the", *kept]
    return kept if plural else ["an" if kept[0][0] in "aeiou" else "a", *kept]


def _verb_phrase(verb: str, plural: bool, rng: random.Random) -> list[str]:
    forms = _verb_forms(verb)
    be, was = ("are", "were") if plural else ("is", "was")
    phrases = {
        (be, forms["VBG"]): 68,
        (forms["VB" if plural else "VBZ"],): 10,
        (forms["VBD"],): 4,
        (was, forms["VBG"]): 3,
        (be, rng.choice(("trying", "going")), "to", forms["VB"]): 4,
        ("'re" if plural else "'s", forms["VBG"]): 4,
        (forms["VBG"],): 3,
        (be, forms["VB"]): 2,
        ("want" if plural else "wants", "to", forms["VB"]): 2,
    }
    return list(rng.choices(list(phrases), list(phrases.values()))[0])


def _shortened(words: Words, tags: list[str], rng: random.Random) -> Words:
    """Cut before a phrase, favouring the early ones."""
    cuts = [
        at
        for at in range(1, len(words))
        if (tags[at] in _PHRASE_STARTS or words[at] in _CLAUSE_WORDS)
        and words[at] != "of"
        and (tags[at - 1].startswith("NN") or (at == 1 and rng.random() < 0.5))
    ]
    return next((words[:at] for at in cuts if rng.random() < 0.55), words)


def _with_article_slip(sentence: list[str], rng: random.Random) -> list[str]:
    places = [at for at, word in enumerate(sentence[:-1]) if word in ARTICLES]
    if not places:
        return sentence
    at = rng.choice(places)
    return [*sentence[:at], *rng.choice(([], [], ["the"], ["a"])), *sentence[at + 1 :]]
