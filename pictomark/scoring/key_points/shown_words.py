"""The things and actions that a picture shows, with near-synonyms merged."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import normalize

from pictomark.encoders.lexicon import UNKNOWN
from pictomark.encoders.siglip import Siglip
from pictomark.scoring.key_points.vocabulary import PictureWord, Vocabulary, WordKind
from pictomark.scoring.key_points.word_lists import VAGUE
from pictomark.scoring.model import Model
from pictomark.scoring.word_lists import PICTURE_TALK
from pictomark.vtc.evidence import Evidence

# A logistic regression on 100 training photos, for whether any caption uses a word, gave these.
WHOLE_WEIGHT, REGION_WEIGHT, USUAL_WEIGHT = 0.63, 0.87, 1.35
FREQUENCY_WEIGHT, ACTION_BIAS, BIAS = 0.95, 0.9, -11.8
# The prior is flattened, which lets the exact word lead: "trampoline" before "shirt".
FLATTENING, USUAL_USES = 0.7, 2_000
LEAST_EVIDENCE, LEAST_ODDS = 0.8, -5.5
SURE_ODDS = -0.5
MOST_WORDS = 250
ALIKE = 0.68  # The cosine from which two words look the same in a picture.
MOST_RARE, RARE_EVIDENCE, RARE_ALIKE = 300, 2.5, 0.45
USAGE_WEIGHT = 4.0


@dataclass
class Shown:
    """One thing or action, under its likeliest name."""

    name: str
    stem: str
    kind: WordKind
    odds: float  # Roughly the log odds that a description names it.
    also: list[str]
    stems: set[str]
    sure: bool = False  # Whether it is certain enough to tell a candidate that they missed it.


class ShownWords:
    def __init__(self, model: Model, vocabulary: Vocabulary) -> None:
        lexicon, self._vocabulary = model.lexicon, vocabulary
        # "Pictured" would let "picture" earn a point, since they share a stem.
        talk = set(map(vocabulary.stem, PICTURE_TALK & VAGUE))
        self._words = [
            each
            for each in vocabulary.picture_words
            if each.word in lexicon.index and vocabulary.stem(each.word) not in talk
        ]
        self._stems = [vocabulary.stem(each.word) for each in self._words]
        self._judged = frozenset(self._stems)
        self._vague = frozenset(map(vocabulary.stem, VAGUE))
        ids = torch.tensor(lexicon.ids([each.word for each in self._words]), dtype=torch.long)
        self._looks, self._basis = normalize(lexicon.vectors[ids]), lexicon.basis
        if model.vtc and isinstance(evidence := model.vtc.evidence, Evidence):
            numbers = model.vtc.known.number(ids.to(model.device))
            looks = evidence.looks[numbers].cpu()
            known = (numbers.cpu() != UNKNOWN) & looks.any(dim=1)
            self._looks[known] = looks[known]
        listed = {each.word for each in self._words} | VAGUE
        self._lexicon, self._lengths = lexicon, lexicon.vectors.norm(dim=1).clamp(min=1e-6)
        self._rare = torch.tensor([word not in listed and word.isalpha() for word in lexicon.words])
        self._usual = vocabulary.usual_pictures if lexicon.encoder == Siglip.name else None
        self._priors = torch.tensor(list(map(_prior, self._words)))

    def shown(self, views: Tensor, usage: Mapping[str, float]) -> list[Shown]:
        """The likeliest first. `usage` gives the share of good answers that use each stem."""
        used = USAGE_WEIGHT * torch.tensor([usage.get(stem, 0.0) for stem in self._stems])
        probes = self._probes(views.float().cpu())
        evidence = _evidence(probes @ self._looks.T) + used
        odds = (evidence + self._priors).masked_fill(evidence < LEAST_EVIDENCE, -math.inf)
        best = odds.argsort(descending=True, stable=True)[:MOST_WORDS]
        best = best[odds[best] >= LEAST_ODDS]
        looks = self._looks[best]
        alike = (looks @ looks.T >= ALIKE).numpy()
        leaders: dict[int, Shown] = {}
        ranks: dict[str, int] = {}  # The leaders', by stem.
        taken: set[str] = set()
        for rank, (number, its_odds) in enumerate(
            zip(best.tolist(), odds[best].tolist(), strict=True)
        ):
            (word, kind, _), stem = self._words[number], self._stems[number]
            if stem in taken:
                continue
            taken.add(stem)
            near = leaders.keys() & alike[rank].nonzero()[0].tolist()
            near.update(ranks[each] for each in self._vocabulary.synonyms(stem) if each in ranks)
            is_action = kind is WordKind.ACTION
            if same := [at for at in near if (leaders[at].kind is WordKind.ACTION) == is_action]:
                leaders[min(same)].also.append(word)
                leaders[min(same)].stems.add(stem)
            else:
                leaders[rank] = Shown(word, stem, kind, its_odds, [], {stem}, its_odds >= SURE_ODDS)
                ranks[stem] = rank
        for leader in leaders.values():
            # "Kitchen" can stand for "room", but not in a picture that was seen to be no kitchen.
            others = {
                other
                for other in self._vocabulary.with_stand_ins([leader.stem]) - taken
                if other not in self._vague
                and (other not in self._judged or other in self._vocabulary.synonyms(leader.stem))
            }
            leader.stems |= others
            taken |= others
        shown = list(leaders.values())
        person = next((each for each in shown if each.kind is WordKind.PERSON), None)
        if person and "person" not in taken:
            person.stems.add("person")
        for word, nearest in self._rare_words(probes, best[list(leaders)]) if shown else ():
            stem = self._vocabulary.stem(word)
            if stem in taken or stem in self._judged or stem in self._vague:
                continue
            taken.add(stem)
            if nearest is None:
                shown.append(Shown(word, stem, WordKind.DETAIL, LEAST_ODDS, [], {stem}))
            else:
                shown[nearest].stems.add(stem)
        return shown

    def _probes(self, views: Tensor) -> Tensor:
        """The views, and last the usual picture of this kind, in the words' space."""
        usual = torch.zeros_like(views[0])
        if self._usual is not None:
            usual = self._usual[(normalize(self._usual) @ views[0]).argmax()]
        return torch.cat([views, usual[None]]) @ self._basis.T

    def _rare_words(self, probes: Tensor, leaders: Tensor) -> Iterator[tuple[str, int | None]]:
        """Those that captions lack and that plainly fit, each with the leader that it resembles."""
        vectors = self._lexicon.vectors
        evidence = _evidence((vectors @ probes.T).T / self._lengths).masked_fill(~self._rare, 0)
        plain = (evidence >= RARE_EVIDENCE).nonzero()[:, 0]
        best = plain[evidence[plain].argsort(descending=True, stable=True)[:MOST_RARE]]
        likeness, nearest = (normalize(vectors[best]) @ self._looks[leaders].T).max(dim=1)
        for number, alike, at in zip(
            best.tolist(), likeness.tolist(), nearest.tolist(), strict=True
        ):
            yield self._lexicon.words[number], at if alike >= RARE_ALIKE else None


def _evidence(cosines: Tensor) -> Tensor:
    """How much more each word is in this picture than in the usual one, in standard deviations."""
    mixed = (
        WHOLE_WEIGHT * cosines[0]
        + REGION_WEIGHT * cosines[:-1].amax(dim=0)
        - USUAL_WEIGHT * cosines[-1]
    )
    return (mixed - mixed.mean()) / cosines[0].std()


def _prior(word: PictureWord) -> float:
    frequency = math.log(USUAL_USES) + FLATTENING * math.log(word.uses / USUAL_USES)
    return BIAS + FREQUENCY_WEIGHT * frequency + ACTION_BIAS * (word.kind is WordKind.ACTION)
