"""Descriptions that tell only of their writer."""

import re
from collections.abc import Sequence

from pictomark.encoders.text import Sentence
from pictomark.scoring.results import Advisory

ABOUT_THE_WRITER = Advisory("about_the_writer", "The response is only about its writer.")
# Not the present continuous: a learner may speak as the person in the picture, "I am dancing".
_OWN_LIFE = re.compile(
    r"""(?:(?:last|every|yesterday|when|once)\ (?:\w+\ )?)?(?:i|we)
    \ (?!(?:\S+\ ){0,2}(?:see|saw|look|think|thought|believe|guess|suppose|sure|feel|find|found
        |notice|observe|say|know|wonder|imagine|\w{2,}ing)\w*\b)""",
    re.VERBOSE,
)


def tells_of_writer(sentences: Sequence[Sentence]) -> bool:
    if "i" not in sentences[0].words and "we" not in sentences[0].words:
        return False
    return all(_OWN_LIFE.match(" ".join(each.words)) for each in sentences)
