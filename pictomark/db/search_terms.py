"""The terms that find a response: the words of its text, and those that name its writer.

Letter case and accents are dropped here, so that both databases match alike. Each term begins with
its exam's id, so a word that is common in one exam doesn't slow a search of another. They are
stored, so a change here needs a migration.
"""

import json
import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

OF_TEXT, OF_WRITER = "t", "w"
LONGEST_WORD = 40
_WORD, _ACCENT = re.compile(r"[^\W_]+"), re.compile("[\u0300-\u036f]")
# Of the columns that came with a response, in the languages of common exports.
_WHOLE_NAME = re.compile("(?:full|your|student|learner|candidate)?name|student|learner|姓名|氏名")
_GIVEN_NAME = re.compile("(?:first|given|vor)name|prenom|nombre|nome|voornaam|имя|名")
_FAMILY_NAME = re.compile(
    "(?:last|family|sur|nach)name|nom(?:defamille)?|apellidos?|(?:cog|sobre)nome"
    "|achternaam|фамилия|姓"
)
_ACCOUNT_TITLE = re.compile("email(?:address)?|username|idnumber|sisid")


def terms_in(text: str, exam_id: int, kind: str) -> list[str]:
    start = f"{exam_id}{kind}"
    return [start + word[:LONGEST_WORD] for word in dict.fromkeys(_words(text))]


def terms_of(exam_id: int, text: str, candidate: str | None, other_columns: str | None) -> str:
    """From a row of `responses`, as they are stored."""
    columns = json.loads(other_columns) if other_columns else {}
    accounts = _under(_ACCOUNT_TITLE, columns)
    writer = " ".join([candidate or "", name_in(columns), *accounts])
    return " ".join(terms_in(text, exam_id, OF_TEXT) + terms_in(writer, exam_id, OF_WRITER))


def name_in(columns: Mapping[str, str]) -> str:
    """The writer's, if the response came with it."""
    parts = _under(_GIVEN_NAME, columns) + _under(_FAMILY_NAME, columns)
    return " ".join(parts or _under(_WHOLE_NAME, columns)[:1])


def _under(titles: re.Pattern[str], columns: Mapping[str, str]) -> list[str]:
    return [value for title, value in columns.items() if value and titles.fullmatch(_key(title))]


@lru_cache(maxsize=1_000)
def _key(title: str) -> str:
    return "".join(_words(title))


def _words(text: str) -> list[str]:
    return _WORD.findall(_ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold()))
