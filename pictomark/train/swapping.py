"""The VTC paper's data builder: true captions in, the same with wrong words out."""

import random
from collections.abc import Sequence

from pictomark.encoders.text import cased_like, word_spans, words_of
from pictomark.encoders.training.corpus import Caption
from pictomark.formats.wrong_words import Falsified
from pictomark.scoring.results import Response
from pictomark.vtc.training.swaps import Swapper, examples_of
from pictomark.vtc.variants import SwapMethod


def falsify(
    responses: Sequence[Response], method: SwapMethod, count: int, seed: int
) -> list[Falsified]:
    """Leaves out a response that has no room for that many wrong words."""
    pictures: dict[str, int] = {}
    examples = examples_of(
        [
            Caption(tuple(words_of(each.text)), pictures.setdefault(each.prompt_id, len(pictures)))
            for each in responses
        ]
    )
    swapper, rows = Swapper(examples, random.Random(seed)), []
    for response, example in zip(responses, examples, strict=True):
        if len(wrong := swapper.swap(example, method, count)) == count:
            text, spans = response.text, word_spans(response.text)
            for place in sorted(wrong, reverse=True):
                start, end = spans[place]
                text = text[:start] + cased_like(text[start:end], wrong[place]) + text[end:]
            falsified = Response(response.response_id, response.prompt_id, text)
            rows.append(Falsified(falsified, response.text))
    return rows
