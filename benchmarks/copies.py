"""How many copies and templates are found, how many honest answers are flagged, and how fast."""

import random
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

from benchmarks.sets import data_folder, print_row
from pictomark.copies.search import Script, find_copies
from pictomark.formats.table import read_table

SIZES = (1_000, 10_000, 100_000)
# Model-written, as a school might teach it: an opening and an ending of 19 words each.
TEMPLATE = (
    "It goes without saying that this figure offers a wealth of information which deserves our "
    "very close attention today. {} Taking all of the points above into careful consideration, we "
    "may safely conclude that the differences are truly remarkable."
)


def read_scripts(data: Path, name: str) -> list[Script]:
    """Each counts as another candidate's, which can only add flags."""
    rows = [
        row.cells
        for row in read_table(data / name / "responses.csv", ["prompt_id", "text"], ["question"])
    ]
    return [
        Script(key, "", row["prompt_id"], row["text"], row.get("question", ""))
        for key, row in enumerate(rows)
    ]


def reworded(text: str, share: float, vocabulary: list[str], rng: random.Random) -> str:
    """Half of the chosen words are changed, and half are dropped."""
    words = text.split()
    for at in rng.sample(range(len(words)), round(share * len(words))):
        words[at] = rng.choice([rng.choice(vocabulary), ""])
    return " ".join(filter(None, words))


def share_found(honest: list[Script], planted: list[Script], label: str = "") -> float:
    first = len(honest)
    numbered = [each._replace(key=key) for key, each in enumerate(planted, first)]
    found = find_copies(honest + numbered)
    return sum(each.key >= first and label in each.label for each in found) / len(planted)


def accuracy(data: Path) -> None:
    sets = {name: read_scripts(data, name) for name in ("charts", "sails", "rooms")}
    print("| real answers | flagged, % | in the half that chose the thresholds | in the other |")
    for name, scripts in sets.items():
        flagged = {each.key for each in find_copies(scripts)}
        chosen_on = set(sorted({each.prompt_id for each in scripts})[::2])
        halves = [[s for s in scripts if (s.prompt_id in chosen_on) == on] for on in (True, False)]
        parts = [scripts] if name == "rooms" else [scripts, *halves]
        print_row(name, *(sum(s.key in flagged for s in part) / len(part) for part in parts))

    print("| planted among the real answers | found, % |")
    rng = random.Random(0)
    for name in ("charts", "rooms"):
        scripts = sets[name]
        vocabulary = [word for each in scripts for word in each.text.split()]
        for share in (0, 0.1, 0.2, 0.3):
            copies = [s._replace(text=reworded(s.text, share, vocabulary, rng)) for s in scripts]
            print_row(f"{name}, {share:.0%} reworded", share_found(scripts, copies, "copy"))
    charts = sets["charts"]
    shuffled = [
        each._replace(text=". ".join(rng.sample(its := each.text.split(". "), len(its))))
        for each in charts
    ]
    print_row("charts, sentences shuffled", share_found(charts, shuffled, "copy"))
    for users in (3, 10, 100):
        shares = []
        for _ in range(5):
            order = rng.sample(charts, len(charts))
            honest = [each._replace(key=key) for key, each in enumerate(order[users:])]
            framed = [each._replace(text=TEMPLATE.format(each.text)) for each in order[:users]]
            shares.append(share_found(honest, framed, "template"))
        print_row(f"charts, a template used by {users}", sum(shares) / len(shares))


def imitations(real: list[Script], count: int) -> Iterator[Script]:
    """Each word follows the one before as it does somewhere in the real texts."""
    rng, following = random.Random(0), defaultdict(list)
    for each in real:
        for word, after in pairwise(["", *each.text.split(), ""]):
            following[word].append(after)
    for key in range(count):
        model, words = rng.choice(real), [""]
        for _ in model.text.split():
            words.append(rng.choice(following[words[-1]]))
        yield model._replace(key=key, text=" ".join(words))


def alike(real: list[Script], share: float, count: int) -> Iterator[Script]:
    rng, words = random.Random(0), real[1].text.split()
    for key in range(count):
        yield real[0]._replace(key=key, text=reworded(real[0].text, share, words, rng))


def scaling(data: Path) -> None:
    real = read_scripts(data, "rooms")
    cohorts: dict[str, Callable[[int], Iterator[Script]]] = {
        "all different": partial(imitations, real),
        "all the same": partial(alike, real, 0),
        "all one text, a tenth reworded": partial(alike, real, 0.1),
    }
    print("| texts like rooms' | responses | CPU seconds | times the row above | flagged, % |")
    for name, make in cohorts.items():
        before = None
        for size in SIZES:
            scripts, started = list(make(size)), time.process_time()
            labels = Counter(each.label for each in find_copies(scripts))
            seconds = time.process_time() - started
            ratio = f"{seconds / before:.1f}" if before else ""
            flagged = 100 * labels.total() / size
            print(f"| {name} | {size:,} | {seconds:.2f} | {ratio} | {flagged:.2f} |", flush=True)
            before = seconds


def main() -> None:
    data = data_folder(__doc__)
    accuracy(data)
    scaling(data)


if __name__ == "__main__":
    main()
