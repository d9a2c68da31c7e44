"""Reading a zip or folder that has a file for each learner, as an assignment's download does."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import takewhile
from pathlib import PurePosixPath
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from pictomark.errors import InputError, name_a_few
from pictomark.formats.answer_text import answer_in
from pictomark.formats.exports.export import AnswerList, ListedAnswer
from pictomark.formats.sources import Source, unzipping
from pictomark.scoring.advisories.attachments import file_alone, is_file_alone

READ_SUFFIXES = frozenset({".txt", ".html", ".htm", ".docx"})
DOCUMENT_SUFFIXES = READ_SUFFIXES | {".pdf", ".doc", ".odt", ".rtf", ".pages"}
# The learner's name and number, as Moodle and Canvas put them before a file's own name.
_FROM_PLATFORM = re.compile(
    r"(?:^|/)([^/]+_\d+)_assignsubmission_"
    r"|(?:^|/)([^/_A-Z]+?(?:_LATE|_late)?_\d+)_(?:\d+_[^/]*|(?:text|link)\.html)$"
)
_CANVAS_HEADING = re.compile(r"<h1>[^<]*</h1>")  # The assignment's title and the learner's name.


def from_platform(path: str) -> str:
    found = _FROM_PLATFORM.search(path)
    return re.sub("_late(?=_)", "", found[1] or found[2], flags=re.IGNORECASE) if found else ""


def read_learner_files(
    name: str, paths: list[str], read: Callable[[list[str]], Iterable[Source]]
) -> AnswerList:
    """`paths` has each file's place within the zip or folder."""
    owners = _owners([p for p in paths if from_platform(p) or _suffix(p) in DOCUMENT_SUFFIXES])
    handed_in: defaultdict[tuple[str, str], dict[str, str | None]] = defaultdict(dict)
    notes: list[str] = []
    for path, owner in owners.items():
        handed_in[owner][path] = None
    readable = [path for path in owners if _suffix(path) in READ_SUFFIXES]
    for path, file in zip(readable, read(readable), strict=True):
        handed_in[owners[path]][path] = _text_of(file, notes)
    answers, unread = [], 0
    for number, ((learner, question), texts) in enumerate(handed_in.items(), start=1):
        written = "\n\n".join(text for text in texts.values() if text and text.strip())
        files = {path: PurePosixPath(path).name for path in texts}
        if others := [files[path] for path, text in texts.items() if text is None]:
            unread += len(others)
            written = written or file_alone(", ".join(others))
        details = {"Files": ", ".join(files.values())}
        answers.append(ListedAnswer(number, learner, question, written, details))
    if unread:
        notes.append(
            f"Files that an examiner must read: {unread:,}. Pictomark reads only .txt, .html and "
            ".docx files. To score a PDF or another document, save it in one of those formats."
        )
    if passed := {_suffix(path) for path in paths if path not in owners}:
        notes.append(f"Skipped the files that end in {name_a_few(sorted(passed))}.")
    return AnswerList("a file for each candidate", name, answers, "file name", notes=notes)


def _suffix(path: str) -> str:
    return PurePosixPath(path).suffix.lower()


def _owners(paths: list[str]) -> dict[str, tuple[str, str]]:
    """Each file's learner and question."""
    owners = {path: (learner, "q1") for path in paths if (learner := from_platform(path))}
    plain = {path: PurePosixPath(path) for path in paths if path not in owners}
    levels = zip(*(each.parent.parts for each in plain.values()), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    folders = {path: "/".join(each.parent.parts[shared:]) for path, each in plain.items()}
    many, stems = len(set(folders.values())), len({each.stem for each in plain.values()})
    for path, each in plain.items():
        if many == 1:
            owners[path] = each.stem, "q1"
        elif many == len(plain) and (stems == 1 or stems == many > 2):
            owners[path] = folders[path] or each.stem, "q1"
        elif stems < many:  # There are more learners than questions.
            owners[path] = folders[path], each.stem
        else:
            owners[path] = each.stem, folders[path] or "q1"
    return owners


def _text_of(file: Source, notes: list[str]) -> str | None:
    """None if only a person can read it."""
    if file.suffix == ".docx":
        return _from_word(file)
    text, guessed = file.decoded()
    notes += guessed
    if file.name.endswith("_text.html"):
        text = _CANVAS_HEADING.sub("", text, count=1)
    text = answer_in(text).strip()
    return None if is_file_alone(text) or file.name.endswith("_link.html") else text


def _from_word(file: Source) -> str | None:
    try:
        with unzipping(file) as archive:
            content = archive.read("word/document.xml")
        text = _words_in(fromstring(content)).strip()
    except (InputError, LookupError, ParseError, ValueError, RecursionError):
        return None
    return text if text or b"drawing>" not in content else None


def _words_in(element: Element) -> str:
    tag = element.tag.rpartition("}")[2]
    if tag in ("del", "moveFrom", "Fallback", "pPr"):  # Deleted text, copies, and layout.
        return ""
    own = {"t": element.text or "", "tab": " ", "br": "\n", "p": "\n", "noBreakHyphen": "-"}
    return "".join(map(_words_in, element)) + own.get(tag, "")
