"""Reading a quiz's report that has a row for each answer, as Brightspace and Blackboard write."""

from pictomark.formats.exports.details import TableSample
from pictomark.formats.exports.export import AnswerList, ListedAnswer
from pictomark.formats.grids.grid import Grid
from pictomark.formats.rich_text import plain_text
from pictomark.formats.titles import distinct


def read_long_table(grid: Grid) -> AnswerList | None:
    sample = TableSample(grid)
    numbers = sample.titled("q", "questionid", "questionnumber", "questionno")
    if not (numbers and sample.titled("answer", "response")):
        return None
    texts = sample.titled("answer", "response", "answermatch")
    wordings = sample.titled("qtext", "questiontext", "question")[:1]
    details = [at for at in range(len(grid.titles)) if at not in (texts[0], *wordings)]
    learner, attempt = sample.learner(details), sample.attempt(details)
    titles = distinct(grid.titles)
    answers = [
        ListedAnswer(
            line,
            ", ".join(filter(None, (cells[at].strip() for at in learner))),
            "q" + cells[numbers[0]].strip().removeprefix("Question ID "),
            next((cells[at] for at in texts if cells[at].strip()), ""),
            {titles[at]: cells[at] for at in details},
            "".join(plain_text(cells[at]) for at in wordings),
        )
        for line, cells in grid.rows
    ]
    return AnswerList(
        "a report with a row for each response",
        grid.name,
        answers,
        ", ".join(titles[at] for at in learner),
        "" if attempt is None else titles[attempt],
        grid.notes,
    )
