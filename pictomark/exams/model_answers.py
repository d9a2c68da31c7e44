"""The good answers that examiners write for a prompt, as a calibration takes them."""

from pictomark.exams.exam import Exam
from pictomark.exams.prompt_settings import settings_of
from pictomark.scoring.results import Response


def model_answers_of(exam: Exam) -> list[Response]:
    return [
        Response("a model answer", name, text)
        for name, settings in settings_of(exam).items()
        for text in settings.model_answers
    ]
