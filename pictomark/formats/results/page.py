"""Results as one HTML page, which needs no network and runs no script."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import islice
from tempfile import TemporaryFile
from typing import Any, TextIO

from jinja2 import Environment, PackageLoader, StrictUndefined

from pictomark.calibration.decisions import Decision
from pictomark.encoders.pictures import Picture
from pictomark.entries import Outcome
from pictomark.formats.results.highlights import highlighted
from pictomark.formats.results.wording import describe_override, describe_suspect

MOST_THUMBNAILS = 100


def write_page(
    outcomes: Iterable[Outcome], stream: TextIO, signature: str, pictures: Mapping[str, Picture]
) -> None:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"suspect": describe_suspect, "override": describe_override}
    parts: Any = environment.get_template("response.html").module
    shown = dict(islice(pictures.items(), MOST_THUMBNAILS))
    numbers = {prompt_id: number for number, prompt_id in enumerate(shown, start=1)}
    counts = Counter(dict.fromkeys((decision.value for decision in Decision), 0))
    # The counts head the page, so the responses wait in a private file until all are in.
    with TemporaryFile("w+", encoding="utf-8", errors="replace", newline="") as cards:
        for entry, record in outcomes:
            counts[record["decision"]] += 1
            text = highlighted(entry.response.text, record)
            cards.write(parts.card(entry, record, text, numbers.get(record["prompt_id"])))
        cards.seek(0)
        page = environment.get_template("page.html").generate(
            signature=signature,
            counts=counts,
            thumbnails=(each.thumbnail_address() for each in shown.values()),
            cards=iter(lambda: cards.read(2**20), ""),
        )
        stream.writelines(page)
