"""The terms that find a response: the words of its text, and those that name its writer.

Letter case and accents are dropped here, so that both databases match alike. Each term begins with
its exam's id, so a word that is common in one exam doesn't slow a search of another. They are
stored, so a change here needs a migration.
"""

import json

from pictomark.writers import accounts_in, name_in, plain_words

OF_TEXT, OF_WRITER = "t", "w"
LONGEST_WORD = 40


def terms_in(text: str, exam_id: int, kind: str) -> list[str]:
    start = f"{exam_id}{kind}"
    return [start + word[:LONGEST_WORD] for word in dict.fromkeys(plain_words(text))]


def terms_of(exam_id: int, text: str, candidate: str | None, other_columns: str | None) -> str:
    """From a row of `responses`, as they are stored."""
    columns = json.loads(other_columns) if other_columns else {}
    writer = " ".join([candidate or "", name_in(columns), *accounts_in(columns)])
    return " ".join(terms_in(text, exam_id, OF_TEXT) + terms_in(writer, exam_id, OF_WRITER))
