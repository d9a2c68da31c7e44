"""Filling in a template. Everything is escaped, unless it is the highlighter's own markup."""

from datetime import datetime
from typing import Any

from jinja2 import pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from pictomark.formats.results.highlights import highlighted
from pictomark.formats.results.wording import TASK_NAMES, describe_suspect
from pictomark.scoring.results import Result
from pictomark.server.console import ROOT
from pictomark.server.console.assets import asset_address
from pictomark.server.console.wording import DECISIONS, counted, percent, summary
from pictomark.templating import templates_in

SHADES = {"astray": 0.1, "doubtful": 0.8}
LONG_TEXT = 300  # Characters. A longer one is laid out as an essay.


def render(template: str, values: dict[str, Any]) -> str:
    return _environment.get_template(f"{template}.html").render(values)


@pass_context
def _when(context: Context, time: float | str) -> str:
    zone = context["request"].settings.time_zone
    moment = datetime.fromisoformat(time) if isinstance(time, str) else datetime.fromtimestamp(time)
    there = moment.astimezone(zone)
    return f"{there.day} {there:%b %Y, %H:%M %Z}"


def _shaded(text: str, result: Result) -> Markup:
    return highlighted(text, result, SHADES)


_environment = templates_in(__package__)
_environment.globals |= {
    "root": ROOT,
    "asset": asset_address,
    "decisions": DECISIONS,
    "tasks": TASK_NAMES,
}
_environment.tests["long"] = lambda text: len(text) > LONG_TEXT
_environment.filters |= {
    "counted": counted,
    "number": "{:,}".format,
    "mark": "{:.10g}".format,
    "percent": percent,
    "shaded": _shaded,
    "summary": summary,
    "suspect": describe_suspect,
    "when": _when,
}
