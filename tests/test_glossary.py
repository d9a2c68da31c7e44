"""The help, the API's descriptions and the pages use the glossary's words, and not their rivals."""

import re
from urllib.parse import urlsplit

from typer.main import get_command

from pictomark.cli.app import app
from tests.console.visitors import Visitor
from tests.queueing import one_of_each

RIVALS = re.compile(r"\b(?:answers?|learners?|students?|overrid\w+|in doubt|honest)\b", re.I)
# Our own term, a column's title in an example, and a network's name.
ALLOWED = re.compile(r"[Mm]odel answers?|text=Answer|learners\. The last is ours")


def rivals_in(texts):
    return [(word, text) for text in texts for word in RIVALS.findall(ALLOWED.sub("", text or ""))]


def help_of(command):
    yield command.help
    for parameter in command.params:
        yield from (getattr(parameter, "help", None), parameter.metavar)
    for each in getattr(command, "commands", {}).values():
        yield from help_of(each)


def descriptions_in(part):
    if isinstance(part, dict):
        told = (part.get("summary"), part.get("description"))
        yield from (each for each in told if isinstance(each, str))
        part = list(part.values())
    if isinstance(part, list):
        for each in part:
            yield from descriptions_in(each)


def test_the_help():
    texts = list(help_of(get_command(app)))
    assert "The reason, for the history." in texts
    assert rivals_in(texts) == []


def test_the_api_descriptions(embedded_site):
    texts = list(descriptions_in(embedded_site.call("GET", "/openapi.json")))
    assert "Present if an examiner has decided." in texts
    assert rivals_in(texts) == []


def test_the_console_and_the_html_file(embedded_site):
    embedded_site.desk.score(one_of_each())
    visitor = Visitor.signed_in(embedded_site)
    visitor.decide(visitor.get("/exams/1/review/next"), "on_topic")
    pages, paths = {}, {"/console/", "/console/exams/1/export/html"}
    while paths:
        path = paths.pop()
        page = pages[path] = visitor.get(path).html
        linked = {urlsplit(link["href"]).path for link in page.select("a[href^='/console']")}
        paths |= {each for each in linked - pages.keys() if "/export/" not in each}
    assert len(pages) > 15
    assert rivals_in(text for page in pages.values() for text in page.stripped_strings) == []
