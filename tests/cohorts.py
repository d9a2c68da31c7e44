"""Model-written answers of a class to the demo's cat, for the tests of learning from a cohort."""

from itertools import islice, product

from tests.queueing import entry

COPIED = (
    "A striped cat with big green eyes is looking straight at the camera. The cat has brown fur, a "
    "pink nose and long white whiskers. It is a close photo of the face of a calm tabby cat."
)
REWORDED = COPIED.replace("big", "<b>large</b>").replace("calm ", "")


def cat_answers(count, first=0, prompt="cat"):
    wordings = product(
        ("with green eyes", "with striped fur", "with long whiskers", "with a pink nose"),
        ("is looking at the camera", "stares at us", "is in a close photo", "sits still"),
        ("A cat", "The tabby cat", "A brown cat", "A kitten"),
    )
    texts = [f"{subject} {detail} {action}." for detail, action, subject in wordings]
    return [
        entry(f"{prompt}{n}", text, prompt, f"c{n}")
        for n, text in islice(enumerate(texts), first, first + count)
    ]


def two_copies():
    return [entry("one", COPIED, candidate="first"), entry("two", REWORDED, candidate="second")]
