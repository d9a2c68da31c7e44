"""Results as one HTML page, which needs no network and runs no script."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import islice
from tempfile import TemporaryFile
from typing import Any, TextIO

from pictomark.calibration.decisions import Decision
from pictomark.encoders.pictures import Picture
from pictomark.entries import Outcome
from pictomark.formats.results.highlights import highlighted
from pictomark.formats.results.wording import describe_override, describe_suspect
from pictomark.templating import templates_in

MOST_THUMBNAILS = 100


def write_page(
    outcomes: Iterable[Outcome], stream: TextIO, signature: str, pictures: Mapping[str, Picture]
) -> None:
    environment = templates_in(__package__, ".")
    environment.filters |= {"suspect": describe_suspect, "override": describe_override}
    parts: Any = environment.get_template("response.html").module
    shown = dict(islice(pictures.items(), MOST_THUMBNAILS))
    numbers = {prompt_id: number for number, prompt_id in enumerate(shown, start=1)}
    counts = Counter(dict.fromkeys((decision.value for decision in Decision), 0))
    # The counts head the page, so the responses wait in a private file until all are in.
    with TemporaryFile("w+", encoding="utf-8", errors="replace", newline="") as cards:
        for entry, result in outcomes:
            counts[result.decision] += 1
            text = highlighted(entry.response.text, result)
            cards.write(parts.card(entry, result, text, numbers.get(result.prompt_id)))
        cards.seek(0)
        page = environment.get_template("page.html").generate(
            signature=signature,
            counts=counts,
            thumbnails=(each.thumbnail_address() for each in shown.values()),
            cards=iter(lambda: cards.read(2**20), ""),
        )
        stream.writelines(page)
