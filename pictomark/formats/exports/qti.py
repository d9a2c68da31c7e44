"""QTI results, 2.1 to 3.0: a document for each sitting. Versions differ in their namespace."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from pictomark.errors import InputError
from pictomark.formats.exports.export import LEADING_TITLES
from pictomark.formats.exports.rich_text import plain_text
from pictomark.formats.grids.grid import Grid, Line, require_modest_size
from pictomark.formats.made_ids import IdMaker
from pictomark.formats.questions import Question
from pictomark.formats.sources import Source
from pictomark.formats.titles import distinct

MAX_DOCUMENT_BYTES = 20_000_000
MAX_MARKUP_LENGTH = 500_000
DATESTAMP = "QTI datestamp"
_BUILT_IN = ("numAttempts", "duration")


class _Answer(NamedTuple):
    candidate: str
    prompt_id: str
    text: str
    details: dict[str, str]  # Its datestamp, and the item's outcomes so far.


class QtiResults:
    kind, learner_title = "QTI results", "sourcedId"

    def __init__(self, name: str, documents: Iterable[Source]) -> None:
        self._name = name
        self._answers = [answer for document in documents for answer in _answers(document)]
        if not self._answers:
            raise InputError(
                f"{name} holds no QTI assessmentResult with a written response. "
                "Export the test's results, and not the test itself."
            )

    def questions(self) -> list[Question]:
        texts = defaultdict(list)
        for each in self._answers:
            texts[each.prompt_id].append(each.text)
        return [Question(prompt_id, answers=its) for prompt_id, its in texts.items()]

    def responses(self, prompt_ids: Collection[str]) -> Grid:
        chosen = [each for each in self._answers if each.prompt_id in prompt_ids]
        titles = list(dict.fromkeys(title for each in chosen for title in each.details))
        require_modest_size(self._name, len(titles), len(chosen))
        ids = IdMaker()
        rows: list[Line] = []
        for number, (candidate, prompt_id, text, details) in enumerate(chosen, start=1):
            made = ids.make(candidate, details[DATESTAMP], prompt_id, text)
            others = (details.get(title, "") for title in titles)
            rows.append((number, [made, prompt_id, text, "", candidate, *others]))
        return Grid(self._name, distinct([*LEADING_TITLES, *titles]), rows)


def _answers(document: Source) -> Iterator[_Answer]:
    """Other XML, such as a package's manifest, has none."""
    if len(document.content) > MAX_DOCUMENT_BYTES:
        raise InputError(f"{document.name} is over {MAX_DOCUMENT_BYTES // 10**6} MB. Split it.")
    try:
        for result in fromstring(document.content.lstrip()).iter():
            if result.tag.rpartition("}")[2] == "assessmentResult":
                learners = [each.get("sourcedId", "") for each in _children(result, "context")]
                for item in _children(result, "itemResult"):
                    yield from _answers_to(document.name, item, "".join(learners[:1]))
    except DefusedXmlException as error:
        raise InputError(f"{document.name} declares XML entities, which aren't read.") from error
    except (ParseError, LookupError, ValueError, RecursionError) as error:
        raise InputError(f"{document.name} isn't readable XML ({error}).") from error


def _answers_to(name: str, item: Element, candidate: str) -> Iterator[_Answer]:
    written = [
        each
        for each in _children(item, "responseVariable")
        if each.get("baseType", "string") == "string" and each.get("identifier") not in _BUILT_IN
    ]
    if not (identifier := item.get("identifier", "").strip()):
        raise InputError(f"{name} has an itemResult without an identifier.")
    details = {DATESTAMP: item.get("datestamp", "")} | {
        each.get("identifier", ""): _values(each) for each in _children(item, "outcomeVariable")
    }
    several = len({each.get("identifier") for each in written}) > 1
    for variable in written:
        prompt_id = f"{identifier}.{variable.get('identifier')}" if several else identifier
        typed = "\n".join(map(_values, _children(variable, "candidateResponse")))
        if len(typed) > MAX_MARKUP_LENGTH:
            raise InputError(f"{name} has an answer of over {MAX_MARKUP_LENGTH:,} characters.")
        yield _Answer(candidate, prompt_id, plain_text(typed), details)


def _values(holder: Element) -> str:
    """XHTML should be escaped, but some systems write it as elements."""
    return "\n".join(
        tostring(each, "unicode") if len(each) else each.text or ""
        for each in _children(holder, "value")
    )


def _children(parent: Element, name: str) -> list[Element]:
    return [child for child in parent if child.tag.rpartition("}")[2] == name]
