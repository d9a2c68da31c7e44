"""What a user can say about how their file should be read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os.path import exists
from pathlib import Path
from typing import Self

from pictomark.errors import InputError, name_a_few
from pictomark.formats.prompt_settings import task_named
from pictomark.formats.questions import THE_ONLY_ONE
from pictomark.formats.responses import FIELDS
from pictomark.formats.sources import codec_named
from pictomark.formats.titles import key
from pictomark.scoring.prompts import Task


@dataclass(frozen=True)
class FileOptions:
    pictures: Path | None = None  # A folder of pictures that are named after their prompts.
    picture: Mapping[str, Path] = field(default_factory=dict)  # By question, or THE_ONLY_ONE.
    columns: Mapping[str, str] = field(default_factory=dict)  # The user's titles for our FIELDS.
    sheet: str | None = None
    tasks: Mapping[str, Task] = field(default_factory=dict)  # By prompt_id, or EVERY_PROMPT.
    prompts: Path | None = None  # A prompts file.
    encoding: str = ""
    texts: tuple[str, ...] = ()  # The titles of the answers' columns, if there are several.

    def __post_init__(self) -> None:
        if self.encoding:
            codec_named(self.encoding)
        if not self.pictures and not self.picture:
            raise InputError("Name the picture with --picture FILE, or give --pictures DIR.")
        if THE_ONLY_ONE in self.picture and (self.pictures or len(self.picture) > 1):
            raise InputError(_ONE_PICTURE)
        if unknown := self.columns.keys() - set(FIELDS):
            raise InputError(
                f"--column can't map {name_a_few(unknown)}. It takes FIELD=TITLE, as in "
                f"text=Answer, for the fields {', '.join(FIELDS)}."
            )

    @classmethod
    def parse(
        cls,
        pictures: Path | None,
        picture: Sequence[str] | None = None,
        column: Sequence[str] | None = None,
        sheet: str | None = None,
        task: Sequence[str] | None = None,
        prompts: Path | None = None,
        encoding: str | None = None,
    ) -> Self:
        """From the command line's options of the same names."""
        files: dict[str, Path] = {}
        for typed in picture or ():
            name, _, file = (THE_ONLY_ONE, "", typed) if exists(typed) else typed.rpartition("=")  # noqa: PTH110
            # The shell leaves a ~ alone after "q1=".
            path = Path.home() / file[2:] if file.startswith("~/") else Path(file)
            if files.setdefault(name.strip(), path) != path:
                raise InputError(f"--picture names {name!r} twice." if name else _ONE_PICTURE)
        fields = {key(name): name for name in FIELDS}
        titles: dict[str, str] = {}
        texts: dict[str, str] = {}
        for typed in column or ():
            name, _, title = typed.partition("=")
            name = fields.get(key(name), name) if title.strip() else f"{name}="
            if name == "text":
                texts[key(title)] = title
            elif key(titles.setdefault(name, title)) != key(title):
                raise InputError(f"--column gives {name} two titles. Only text can have several.")
        several = tuple(texts.values())
        if len(several) == 1:
            titles["text"], several = several[0], ()
        tasks = parse_tasks(task)
        return cls(pictures, files, titles, sheet, tasks, prompts, encoding or "", several)


def parse_tasks(options: Sequence[str] | None) -> dict[str, Task]:
    """From each --task [PROMPT=]TASK."""
    tasks: dict[str, Task] = {}
    for typed in options or ():
        name, _, value = typed.rpartition("=")
        if not (task := task_named(value)):
            raise InputError("--task takes a task, as in --task story or --task q2=story.")
        if tasks.setdefault(name.strip(), task) != task:
            raise InputError("--task gives one prompt two tasks. Keep one.")
    return tasks


_ONE_PICTURE = (
    "--picture FILE is for a file with one picture. With more, say which question each is for, "
    "as in --picture q2=park.jpg."
)
