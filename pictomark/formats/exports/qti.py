"""QTI results, 2.1 to 3.0: a document for each sitting. Versions differ in their namespace."""

from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, ParseError, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from pictomark.errors import InputError
from pictomark.formats.answer_text import MAX_MARKUP_LENGTH
from pictomark.formats.exports.export import AnswerList, ListedAnswer
from pictomark.formats.sources import Source

MAX_DOCUMENT_BYTES = 20_000_000
DATESTAMP, ITEM, VARIABLE = "QTI datestamp", "QTI item", "QTI variable"
_BUILT_IN = ("numAttempts", "duration")


def read_qti(name: str, documents: Iterable[Source]) -> AnswerList:
    found = (answer for document in documents for answer in _answers(document))
    if not (answers := [each._replace(line=line) for line, each in enumerate(found, start=1)]):
        raise InputError(
            f"{name} holds no QTI assessmentResult with a written response. "
            "Export the test's results, and not the test itself."
        )
    return AnswerList("QTI results", name, answers, "sourcedId", DATESTAMP)


def _answers(document: Source) -> Iterator[ListedAnswer]:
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


def _answers_to(name: str, item: Element, candidate: str) -> Iterator[ListedAnswer]:
    written = [
        each
        for each in _children(item, "responseVariable")
        if each.get("baseType", "string") == "string" and each.get("identifier") not in _BUILT_IN
    ]
    if not (identifier := item.get("identifier", "").strip()):
        raise InputError(f"{name} has an itemResult without an identifier.")
    details = {DATESTAMP: item.get("datestamp", ""), ITEM: identifier} | {
        each.get("identifier", ""): _values(each) for each in _children(item, "outcomeVariable")
    }
    several = len({each.get("identifier") for each in written}) > 1
    for variable in written:
        prompt_id = f"{identifier}.{variable.get('identifier')}" if several else identifier
        typed = "\n".join(map(_values, _children(variable, "candidateResponse")))
        if len(typed) > MAX_MARKUP_LENGTH:
            raise InputError(f"{name} has a response of over {MAX_MARKUP_LENGTH:,} characters.")
        its = details | {VARIABLE: variable.get("identifier", "")}
        yield ListedAnswer(0, candidate, prompt_id, typed, its)


def _values(holder: Element) -> str:
    """XHTML should be escaped, but some systems write it as elements."""
    return "\n".join(
        tostring(each, "unicode") if len(each) else each.text or ""
        for each in _children(holder, "value")
    )


def _children(parent: Element, name: str) -> list[Element]:
    return [child for child in parent if child.tag.rpartition("}")[2] == name]
