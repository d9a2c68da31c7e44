"""`pictomark prompts`."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from pictomark.cli import file_options, options
from pictomark.cli.settings_options import ENCODER, EXAMS, with_settings
from pictomark.cli.storage import open_exam
from pictomark.errors import InputError
from pictomark.progress import progress_bar, stderr
from pictomark.settings import QueueSettings

if TYPE_CHECKING:
    from pictomark.scoring.prompts import Prompt, PromptSettings
    from pictomark.scoring.scorer import Scorer


@with_settings(ENCODER, EXAMS)
def prompts(
    settings: QueueSettings,
    out: Annotated[Path, Option(metavar="FILE", help="The .csv file for examiners to edit.")],
    responses_file: Annotated[
        Path | None,
        Argument(metavar="[RESPONSES]", help="A response file, for its prompts and questions."),
    ] = None,
    exam: Annotated[
        str | None, Option(metavar="NAME", help="A stored exam, in place of a file.")
    ] = None,
    pictures: file_options.PictureFolder = None,
    picture: file_options.PictureFiles = None,
    task: file_options.Tasks = None,
    prompts: file_options.PromptsFile = None,
    column: file_options.Columns = None,
    sheet: file_options.Sheet = None,
    encoding: file_options.Encoding = None,
    model: options.ModelFolder = None,
) -> None:
    """Write each prompt's task, panels and key points to a file that you can edit.

    Where you have set nothing, the file has what Pictomark proposes. Give the edited file to
    score, submit or activate, with --prompts.
    """
    from pictomark.formats.exam_file import read_exam_file
    from pictomark.formats.file_options import FileOptions
    from pictomark.formats.prompts_file import write_prompts_file

    if responses_file and not exam:
        how = FileOptions.parse(pictures, picture, column, sheet, task, prompts, encoding)
        read = read_exam_file(responses_file, how)
        file_options.show_notes(read.notes)
        questions = {each.response.prompt_id: each.response.question for each in read.entries}
        from pictomark.scoring.scorer import Scorer

        scorer, by_name = Scorer(settings), read.prompts
    elif exam and not any((responses_file, pictures, picture, task, prompts, model)):
        scorer, by_name, questions = _stored(settings, exam)
    else:
        raise InputError("Give a response file with its pictures, or else only --exam and --out.")
    write_prompts_file(out, _filled_in(scorer, by_name, questions))
    stderr.print(f"Wrote {len(by_name):,} prompt(s). Edit the file, then add --prompts {out}")


def _stored(
    settings: QueueSettings, name: str
) -> "tuple[Scorer, dict[str, Prompt], dict[str, str]]":
    from pictomark.exams.artifacts import ArtifactStore
    from pictomark.exams.prompts import prompts_of, question_of
    from pictomark.workers.scorers import Scorers

    with open_exam(settings, name) as exam:
        artifacts, stored = ArtifactStore(exam.database, settings), prompts_of(exam)
        return (
            Scorers(artifacts).of(artifacts.calibration(exam.current_calibration())),
            artifacts.prompts({each.name: each.version for each in stored}),
            {each.name: question_of(exam, each) for each in stored},
        )


def _filled_in(
    scorer: "Scorer", by_name: "Mapping[str, Prompt]", questions: Mapping[str, str]
) -> "Iterator[tuple[str, PromptSettings]]":
    with progress_bar("Reading the prompts", len(by_name)) as advance:
        for name, prompt in by_name.items():
            found = scorer.summary(prompt, questions[name])
            is_split = len(found.panels) > 1 and len(prompt.picture.parts()) == 1
            panels = found.panels if is_split else prompt.settings.panels
            filled = {"task": found.task, "panels": panels, "key_points": found.key_points or None}
            yield name, prompt.settings.model_copy(update=filled)
            advance(1)
