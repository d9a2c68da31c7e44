"""Results as one HTML page, which needs no network and runs no script."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import islice
from tempfile import TemporaryFile
from typing import Any, TextIO

from pictomark.calibration.decisions import Decision
from pictomark.copies.pairs import CAUTION, MatchingPair
from pictomark.encoders.pictures import Picture
from pictomark.entries import Outcome
from pictomark.formats.gradebook import wording
from pictomark.formats.gradebook.book import ExamGradebook
from pictomark.formats.results.highlights import highlighted
from pictomark.formats.results.pairs import pair_sections
from pictomark.formats.results.wording import TASK_NAMES, describe_decision, describe_override
from pictomark.templating import templates_in

MOST_PROMPTS_PICTURED = 100


def write_page(
    outcomes: Iterable[Outcome],
    stream: TextIO,
    signature: str,
    pictures: Mapping[str, Picture],
    book: ExamGradebook | None,
    pairs: Iterable[MatchingPair],
) -> None:
    environment = templates_in(__package__, ".")
    environment.filters |= {"decision": describe_decision, "override": describe_override}
    environment.globals |= {"tasks": TASK_NAMES}
    parts: Any = environment.get_template("response.html").module
    thumbnails: list[str] = []
    numbers: dict[str, range] = {}
    for prompt_id in islice(pictures, MOST_PROMPTS_PICTURED):
        first = len(thumbnails)
        thumbnails += [each.thumbnail_address() for each in pictures[prompt_id].parts()]
        numbers[prompt_id] = range(first, len(thumbnails))
    counts = Counter(dict.fromkeys((decision.value for decision in Decision), 0))
    matched: dict[str, str] = {}  # The address of each response that matches another.
    # The counts head the page, so the responses wait in a private file until all are in.
    with TemporaryFile("w+", encoding="utf-8", errors="replace", newline="") as cards:
        for place, (entry, result) in enumerate(outcomes, start=1):
            counts[result.decision] += 1
            if result.versions.copies:
                matched[result.response_id] = f"#r{place}"
            text = highlighted(entry.response.text, result)
            cards.write(parts.card(place, entry, result, text, numbers.get(result.prompt_id, ())))
        cards.seek(0)
        page = environment.get_template("page.html").generate(
            signature=signature,
            counts=counts,
            thumbnails=thumbnails,
            cards=iter(lambda: cards.read(2**20), ""),
            book=book,
            pairs=pair_sections(pairs, lambda side: matched.get(side.response_id, "")),
            caution=CAUTION,
            wording=wording,
            link="#r{}".format,
        )
        stream.writelines(page)
