"""Building the vocabulary of `scoring.key_points` from captions, drawings and WordNet."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import torch
from lemminflect import getAllLemmas
from torch import Tensor

from pictomark.encoders.picture_encoder import PictureEncoder
from pictomark.encoders.pictures import Picture
from pictomark.encoders.training.corpus import Words, training_words
from pictomark.encoders.training.english import common_words, tags_of
from pictomark.formats.captions import read_captions
from pictomark.formats.training_data import read_sentences
from pictomark.scoring.key_points.vocabulary import FOLDER, PictureWord, Vocabulary, WordKind, stem
from pictomark.scoring.key_points.word_lists import VAGUE
from pictomark.scoring.word_lists import FUNCTION_WORDS
from pictomark.train.wordnet import WordNet
from pictomark.vtc.training.synonyms import synonym_pairs

LEAST_USES, GENERAL_WORDS = 8, 12_000
PHOTO_STEP, DRAWING_STEP = 60, 4  # A hundred of each settle a mean.
# WordNet's categories: animals, artefacts, food, groups, places, nature, weather, plants, stuff.
THINGS, ANIMALS, BODY, PEOPLE = {5, 6, 13, 14, 15, 17, 19, 20, 27}, 5, 8, 18
# Shares of a word's uses. Nouns follow determiners, actions follow "is", and names end phrases.
AFTER_DETERMINER, AFTER_BE, ENDS_PHRASE = 0.25, 0.04, 0.35
_DETERMINERS = ("a", "an", "the", "his", "her", "their", "of")
_PARTS = {"NN": "noun", "VB": "verb", "JJ": "adj"}


def make_vocabulary(data: Path, wordnet: Path, encoder: PictureEncoder, out: Path = FOLDER) -> None:
    """`data` holds flickr8k/, stories_train/ and caption_text/."""
    captions = read_captions(data / "flickr8k/captions.csv", {"split": "train"})
    sentences = [training_words(each.text) for each in captions]
    for path in sorted((data / "caption_text").iterdir()):
        sentences += read_sentences(path)
    names = sorted({each.prompt_id for each in captions})[::PHOTO_STEP]
    photos = [data / f"flickr8k/pictures/{name}.webp" for name in names]
    drawings = sorted((data / "stories_train/pictures").glob("*/*"))[::DRAWING_STEP]
    usual = [
        encoder.views(list(map(Picture.read, paths))).mean(dim=(0, 1))
        for paths in (photos, drawings)
    ]
    build_vocabulary(sentences, WordNet(wordnet), torch.stack(usual)).save(out)


def build_vocabulary(
    sentences: Sequence[Words], wordnet: WordNet, usual_pictures: Tensor
) -> Vocabulary:
    uses = Counter(word for words in sentences for word in words)
    frequent = [word for word, count in uses.most_common() if count >= LEAST_USES]
    words = [
        word
        for word in dict.fromkeys([*frequent, *common_words()[:GENERAL_WORDS]])
        if word.isalpha() and len(word) > 1 and word not in FUNCTION_WORDS
    ]
    parts = {word: _PARTS.get(tags_of((word,))[0][:2], "") for word in words}
    irregular = _irregular_forms(parts)
    picture_words = _picture_words(sentences, frequent, parts, wordnet, irregular)
    stand_ins: defaultdict[str, set[str]] = defaultdict(set)
    for word, other in [*_written_pairs(), *_wordnet_pairs(parts, wordnet)]:
        key, its = stem(word, irregular), stem(other, irregular)
        if key != its:
            stand_ins[key].add(its)
    verbs = {word for word in words if parts[word] == "verb"}
    things = {stem(e.word, irregular) for e in picture_words if e.kind is not WordKind.ACTION}
    actions = {stem(e.word, irregular) for e in picture_words if e.kind is WordKind.ACTION}
    return Vocabulary(
        picture_words,
        irregular,
        {key: sorted(others) for key, others in sorted(stand_ins.items())},
        frozenset({stem(word, irregular) for word in verbs} - things | actions),
        usual_pictures,
    )


def _lemma(word: str, part: str) -> str:
    return str(getAllLemmas(word).get(part.upper(), (word,))[0])


def _irregular_forms(parts: Mapping[str, str]) -> dict[str, str]:
    """Those that a stemmer doesn't bring to their lemma's stem."""
    lemmas = {word: _lemma(word, part) for word, part in parts.items() if part in ("noun", "verb")}
    found = {word: lemma for word, lemma in lemmas.items() if stem(word, {}) != stem(lemma, {})}
    return dict(sorted((found | {"people": "person"}).items()))


def _picture_words(
    sentences: Sequence[Words],
    frequent: Sequence[str],
    parts: Mapping[str, str],
    wordnet: WordNet,
    irregular: Mapping[str, str],
) -> list[PictureWord]:
    uses: Counter[str] = Counter()
    determined, progressive, ending = uses.copy(), uses.copy(), uses.copy()
    pairs = Counter(pair for words in sentences for pair in pairwise((*words, ".")))
    for (word, following), count in pairs.items():
        uses[word] += count
        determined[following] += count * (word in _DETERMINERS)
        progressive[following] += count * (word in ("is", "are"))
        ending[word] += count * (parts.get(following) not in ("noun", "adj"))

    def kinds_of(word: str) -> Iterator[WordKind]:
        noun_like = determined[word] > AFTER_DETERMINER * uses[word]
        verb = _lemma(word, "verb")
        if word.endswith("ing") and verb != word:
            if not noun_like or progressive[word] > AFTER_BE * uses[word]:
                yield WordKind.ACTION
            if not noun_like:
                return
        if parts[word] == "adj":
            yield WordKind.DETAIL
        # "Rides" and "watches" are tagged as nouns, and captions mostly mean the verbs.
        elif noun_like or (
            parts[word] == "noun"
            and determined[verb] >= max(progressive[f"{verb}ing"], progressive[f"{verb[:-1]}ing"])
        ):
            yield _noun_kind(word, ending[word] > ENDS_PHRASE * uses[word], wordnet)

    found: dict[tuple[str, bool], PictureWord] = {}
    for word in frequent:
        if word in parts and word not in VAGUE and _lemma(word, "noun") not in VAGUE:
            for kind in kinds_of(word):
                key = stem(word, irregular), kind is WordKind.ACTION
                usual = found.get(key, PictureWord(word, kind, 0))
                found[key] = usual._replace(uses=usual.uses + uses[word])
    return list(found.values())


def _noun_kind(word: str, ends_phrases: bool, wordnet: WordNet) -> WordKind:
    categories = [each.category for each in wordnet.senses("noun", _lemma(word, "noun"))[:2]]
    if _lemma(word, "noun") in ("people", "kid", "guy"):  # WordNet knows other senses of these.
        return WordKind.PERSON
    # Nobody's origin, such as "Asians", is a key point.
    is_origin = bool(wordnet.senses("adj", word.removesuffix("s"))) and PEOPLE in categories
    if not categories or categories[0] == BODY or is_origin or not ends_phrases:
        return WordKind.DETAIL
    if categories[0] == ANIMALS:
        return WordKind.ANIMAL
    if not THINGS.isdisjoint(categories):
        return WordKind.THING
    return WordKind.PERSON if categories[0] == PEOPLE else WordKind.DETAIL


def _written_pairs() -> Iterator[tuple[str, str]]:
    """A more exact word always stands for a general one; the reverse only if it says something."""
    for word, other in synonym_pairs():
        yield other, word
        if other not in ("person", "persons", "people", "adult", "adults", "animal", "animals"):
            yield word, other


def _wordnet_pairs(parts: Mapping[str, str], wordnet: WordNet) -> Iterator[tuple[str, str]]:
    """Synonyms in their commonest senses, and kinds of a thing: "poodle" for "dog"."""
    parts = {word: part for word, part in parts.items() if _lemma(word, part) == word}
    for word, part in parts.items():
        for rank, sense in enumerate(wordnet.senses(part, word)[:2]):
            for other in sense.words:
                # One of the two may have it as its second sense.
                if parts.get(other) == part and sense in wordnet.senses(part, other)[: 2 - rank]:
                    yield word, other
            if rank == 0 and part == "noun" and sense.category in THINGS:
                for above in (wordnet.synsets[part, offset] for offset in sense.hypernyms):
                    for general in filter(parts.__contains__, above.words):
                        if wordnet.senses(part, general)[:1] == [above]:
                            yield general, word
