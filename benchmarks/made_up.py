"""Model-written answers to the demo's pictures, for what must run without any data set."""

import random
from itertools import product

from pictomark.scoring.results import Response

_OPENINGS = ("A", "The", "I see a", "There is a", "It shows a", "This", "Here the", "One")
_LOOKS = ("", "nice", "lovely", "pretty", "beautiful", "good", "fine", "real", "great", "little")
_ENDINGS = (
    *("", "now", "today", "here", "indoors", "again", "too", "I think", "in the photo"),
    *("in the middle", "near us", "inside", "at the moment", "this morning", "for a while"),
    *("up close", "as usual", "right there", "in front", "at last"),
)
_SCENES = {
    "cat": (
        ("cat", "kitten", "striped cat", "tabby", "brown cat", "kitty", "pet cat", "furry cat"),
        (
            "",
            "looks",
            "is staring",
            "has green eyes",
            "is watching",
            "has whiskers",
            "sits",
            "rests",
        ),
    ),
    "coffee": (
        (
            "coffee",
            "cup of coffee",
            "espresso",
            "coffee cup",
            "cup",
            "hot drink",
            "red cup",
            "latte",
        ),
        (
            "",
            "is ready",
            "has a spoon",
            "on a saucer",
            "on a table",
            "is full",
            "is served",
            "waits",
        ),
    ),
    "astronaut": (
        ("astronaut", "woman", "pilot", "lady", "female astronaut", "space woman", "commander"),
        ("", "smiles", "is posing", "has a helmet", "in a space suit", "by a flag", "wears orange"),
    ),
}
ELSEWHERE = ("Last summer we went to the mountains", "Computers change our lives", "A dog looks")
OFF_TOPIC_SHARE = 0.02


def made_up_answers(count: int) -> list[Response]:
    """No two are alike, up to 250,000. One is blank, and 2% are about something else."""
    rng = random.Random(0)
    fitting = [
        (prompt, words)
        for prompt, (subjects, deeds) in _SCENES.items()
        for words in product(_OPENINGS, _LOOKS, subjects, deeds, _ENDINGS)
    ]
    astray = list(product(_SCENES, product(ELSEWHERE, _ENDINGS, _ENDINGS, _ENDINGS[:5])))
    strays = round(OFF_TOPIC_SHARE * count)
    chosen = rng.sample(fitting, count - strays - 1) + rng.sample(astray, strays) + [("cat", ())]
    rng.shuffle(chosen)
    return [
        Response(f"r{number}", prompt, " ".join(filter(None, words)) + "." * bool(words))
        for number, (prompt, words) in enumerate(chosen)
    ]
