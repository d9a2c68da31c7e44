"""Who wrote a response, by the columns that came with it.

The stored search terms are made with these, so a change here needs a migration.
"""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

_WORD, _ACCENT = re.compile(r"[^\W_]+"), re.compile("[\u0300-\u036f]")
# Of the columns that came with a response, in the languages of common exports.
_WHOLE_NAME = re.compile("(?:full|your|student|learner|candidate)?name|student|learner|姓名|氏名")
_GIVEN_NAME = re.compile("(?:first|given|vor)name|prenom|nombre|nome|voornaam|имя|名")
_FAMILY_NAME = re.compile(
    "(?:last|family|sur|nach)name|nom(?:defamille)?|apellidos?|(?:cog|sobre)nome"
    "|achternaam|фамилия|姓"
)
_ACCOUNT_TITLE = re.compile("email(?:address)?|username|idnumber|sisid")


def name_in(columns: Mapping[str, str]) -> str:
    """The writer's, if the response came with it."""
    parts = _under(_GIVEN_NAME, columns) + _under(_FAMILY_NAME, columns)
    return " ".join(parts or _under(_WHOLE_NAME, columns)[:1])


def accounts_in(columns: Mapping[str, str]) -> list[str]:
    return _under(_ACCOUNT_TITLE, columns)


def _under(titles: re.Pattern[str], columns: Mapping[str, str]) -> list[str]:
    return [value for title, value in columns.items() if value and titles.fullmatch(_key(title))]


@lru_cache(maxsize=1_000)
def _key(title: str) -> str:
    return "".join(plain_words(title))


def plain_words(text: str) -> list[str]:
    """Without letter case or accents."""
    return _WORD.findall(_ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold()))
