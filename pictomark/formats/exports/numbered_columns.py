"""Questions whose columns repeat a few labels with a number: "Question 2a", "Response 2a".

The labels are translated, and Moodle lets a teacher type any number, such as 1.1 or A.
"""

import re
from collections import defaultdict

from pictomark.errors import InputError
from pictomark.formats.exports.details import TableSample
from pictomark.formats.exports.export import Asked
from pictomark.formats.titles import key

_GRADE = re.compile(r"[^\d/]{1,60}/ ?\d+(?:[.,]\d+)?")
_GRADE_OF_QUESTION = re.compile(r"\D{1,20}\d\S{0,16} ?/ ?\d+(?:[.,]\d+)?")
# Moodle's JSON leaves out the spaces.
_ENGLISH = re.compile(
    r"(question ?id|question|response|answer|right ?answer)[ _]?(?!time|type|text|id$)(.{1,16})",
    re.IGNORECASE,
)
_TRANSLATED = re.compile(r"(\D{1,60}?) ?(\w?\d.{0,15})|(\D{1,60}) (\S{1,16})|(\d\S*) (\D{1,60})")
Family = dict[str, int]  # The places of the columns that share a label, by question number.


def grade_place(sample: TableSample) -> int | None:
    """Of Moodle's "Grade/10.00", which comes just before the questions."""
    titles = enumerate(sample.titles)
    graded = (at for at, title in titles if at > 4 and _GRADE.fullmatch(title))
    return next((at for at in graded if any(each < at for each in sample.times)), None)


def numbered_questions(sample: TableSample) -> list[Asked]:
    grade = grade_place(sample)
    english = _english_families(sample, grade or 0)
    answers = english.get("response") or english.get("answer", {})
    is_report = grade is not None or sample.titled("firstname") or "question" in english
    # Elsewhere than in Moodle, "Answer the question" is a question's wording.
    is_numbered = grade or sample.titled("status", "state") or any(n[0].isdigit() for n in answers)
    if answers and is_report and is_numbered:
        wordings = english.get("question", {})
    elif grade is None or grade + 1 == len(sample.titles):
        return []
    elif english or any(map(_GRADE_OF_QUESTION.fullmatch, sample.titles[grade + 1 :])):
        raise InputError(
            f"{sample.grid.name} is a Moodle report without the candidates' texts. Download the "
            "quiz's Results > Responses report, with 'response' ticked."
        )
    else:
        wordings, answers = _translated(sample, grade + 1)
    return [Asked(f"q{number}", at, "", wordings.get(number)) for number, at in answers.items()]


def _english_families(sample: TableSample, start: int) -> dict[str, Family]:
    families: defaultdict[str, Family] = defaultdict(dict)
    for place, title in enumerate(sample.titles[start:], start):
        if found := _ENGLISH.fullmatch(title):
            _add(families[key(found[1])], found[2], place)
    return dict(families)


def _translated(sample: TableSample, start: int) -> tuple[Family, Family]:
    """The wordings and the answers. Moodle's order is question, response, right answer."""
    families: defaultdict[str, Family] = defaultdict(dict)
    for place, title in enumerate(sample.titles[start:], start):
        if found := _TRANSLATED.fullmatch(title):
            label, number = found[1] or found[3] or found[6], found[2] or found[4] or found[5]
            _add(families[label], number, place)
    labels, columns = list(families), list(families.values())
    if len(columns) < 2:
        return {}, columns[0] if columns else {}
    # Of two, the second is the right answer if it takes more words to name, or varies less.
    first, second = (
        sum(len(set(sample.columns[place])) for place in family.values()) for family in columns[:2]
    )
    if len(columns) == 2 and (len(labels[1].split()) > len(labels[0].split()) or second < first):
        return {}, columns[0]
    return columns[0], columns[1]


def _add(family: Family, number: str, place: int) -> None:
    """A teacher may give two questions the same number."""
    name, count = number.strip(), 1
    while name in family:
        count += 1
        name = f"{number.strip()}-{count}"
    family[name] = place
