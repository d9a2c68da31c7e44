"""Everyday scenes from `scenes.txt`, each told in several of the ways that learners would."""

import random
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from pictomark.encoders.text import words_of
from pictomark.encoders.training.corpus import Words
from pictomark.encoders.training.english import WeightedWords
from pictomark.encoders.training.grammar import generated, inflected


class Actor(NamedTuple):
    pronoun: str
    possessive: str
    names: list[str]  # The plainest first. Drawings leave ages open, and so do learners.


def _actor(pronoun: str, possessive: str, names: str) -> Actor:
    return Actor(pronoun, possessive, [name.replace("_", " ") for name in names.split()])


MAN = _actor("he", "his", "man man man man man guy young_man person gentleman boy male")
WOMAN = _actor("she", "her", "woman woman woman woman lady lady young_woman person girl female")
BOY = _actor("he", "his", "boy boy boy boy boy kid child little_boy young_boy guy young_man person")
GIRL = _actor("she", "her", "girl girl girl girl kid child little_girl young_girl lady woman")
CASTS = {
    "anyone": (MAN, WOMAN, BOY, GIRL),
    "adult": (MAN, WOMAN),
    "child": (BOY, GIRL),
    "man": (MAN,),
    "woman": (WOMAN,),
    "baby": (_actor("he", "his", "baby baby baby child infant little_baby toddler"),),
    "many": (_actor("they", "their", "people people persons"),),
    "animal": (_actor("it", "its", ""),),
    "thing": (_actor("it", "its", ""),),
}
# An animal with only its own scene would seem unable to do anything else.
RECAST_SHARE = 0.5
# {be} is "is" or "are". The last few are learners' slips.
FRAMES = WeightedWords({
    "{be} {VBG}": 62, "{present}": 10, "{VBD}": 4, "was {VBG}": 2, "{be} trying to {VB}": 2,
    "{be} going to {VB}": 2, "{be} about to {VB}": 1, "wants to {VB}": 1, "likes {VBG}": 1,
    "{be} enjoying {VBG}": 1, "seems to be {VBG}": 1, "{be} happily {VBG}": 1, "{VBG}": 4,
    "{VB}": 3, "{be} {VB}": 2,
})  # fmt: skip


class Telling(NamedTuple):
    plainest: Words  # What the picture shows, in the scene's first words for it.
    sentences: list[Words]
    truths: frozenset[str]  # Every word that could truly be said of it.


class _Scene(NamedTuple):
    cast: str
    roles: list[str]
    deeds: list[str]
    circumstances: list[str]
    truths: frozenset[str]


def tell_scene(rng: random.Random, sentences: int) -> Telling:
    scene = rng.choice(_scenes())
    if scene.cast == "animal" and rng.random() < RECAST_SHARE:
        roles = rng.choice([each for each in _scenes() if each.cast == "animal"]).roles
        scene = scene._replace(roles=roles, truths=scene.truths.difference(scene.roles) | {*roles})
    actor = rng.choice(CASTS[scene.cast])
    name = (actor.names or scene.roles)[0]
    deed = " ".join(choices.split("/")[0] for choices in scene.deeds[0].split())
    article = "the" if actor.pronoun == "they" else "a"
    plainest = _finished(f"{article} {name} {_framed('{be} {VBG}', deed, actor)}", actor)
    told = [_sentence(scene, actor, rng) for _ in range(sentences)]
    return Telling(plainest, told, scene.truths | set(words_of(" ".join(actor.names))))


def _sentence(scene: _Scene, actor: Actor, rng: random.Random) -> Words:
    deed = _chosen(scene.deeds[0] if rng.random() < 0.3 else rng.choice(scene.deeds), rng)
    if rng.random() < 0.25:
        deed += " " + _chosen(rng.choice(scene.circumstances), rng)
    if rng.random() < 0.07:
        return _finished(_framed("{VBG}", deed, actor), actor)
    text = f"{_subject(scene, actor, rng)} {_framed(FRAMES.draw(rng), deed, actor)}"
    other = _chosen(rng.choice(scene.deeds), rng)
    if rng.random() < 0.1 and other.split()[0] not in deed:
        text += " " + _framed(rng.choice(("and {VBG}", "while {VBG}", "to {VB}")), other, actor)
    if rng.random() < 0.03:
        text = f"{' '.join(generated('hedge', rng))} {text}"
    return _finished(text, actor)


def _subject(scene: _Scene, actor: Actor, rng: random.Random) -> str:
    if rng.random() < 0.2:
        return actor.pronoun
    by_role = scene.roles and (not actor.names or rng.random() < 0.2)
    name = rng.choice(scene.roles if by_role else actor.names)
    some = "some" if actor.pronoun == "they" else "a"
    return f"{rng.choices(('the', some, 'this', ''), (60, 33, 2, 5))[0]} {name}"


def _chosen(phrase: str, rng: random.Random) -> str:
    """Earlier choices are the more usual."""
    slots = [choices.split("/") for choices in phrase.split()]
    return " ".join(rng.choices(slot, [2, *[1] * (len(slot) - 1)])[0] for slot in slots)


def _framed(frame: str, deed: str, actor: Actor) -> str:
    verb, *rest = deed.split()
    forms = {tag: inflected(verb, tag) for tag in ("VB", "VBZ", "VBG", "VBD")}
    be, present = ("are", verb) if actor.pronoun == "they" else ("is", forms["VBZ"])
    return " ".join([frame.format(be=be, present=present, **forms), *rest])


def _finished(text: str, actor: Actor) -> Words:
    return tuple(words_of(text.replace("~", actor.possessive)))


@cache
def _scenes() -> list[_Scene]:
    scenes = []
    for line in (files(__package__) / "scenes.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            who, _, what = line.partition(":")
            cast, *roles = who.split(",")
            deeds, circumstances = (part.split("|") for part in what.split("@"))
            truths = frozenset(words_of(what) + roles)
            scenes.append(_Scene(cast, roles, deeds, circumstances, truths))
    return scenes
