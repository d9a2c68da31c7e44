"""What the default calibration decides about honest, misspelt, unrelated and padded answers."""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from string import ascii_lowercase
from tempfile import TemporaryDirectory

from sklearn.model_selection import GroupKFold

from benchmarks.sets import ON_TOPIC, data_folder, print_row
from pictomark.calibration.decisions import Decision
from pictomark.calibration.fitting import fit_calibration
from pictomark.formats.picture_folder import read_pictures
from pictomark.formats.responses import read_responses
from pictomark.formats.table import read_table
from pictomark.scoring.results import Response, Result
from pictomark.scoring.scorer import Scorer
from pictomark.train.default_calibration import score_set

Judge = Callable[[list[Response]], list[Result]]
SAMPLE, UNRELATED_PICTURES, ESSAY_SENTENCES = 200, 20, 8
TRUTHFUL = {
    "verifiable": {"verifiable": "1"},
    "verifiable, grammatical": {"verifiable": "1", "grammar": "1"},
    "verifiable, ungrammatical": {"verifiable": "1", "grammar": "0"},
}
FRAMING = "I am going to describe this picture. {} I like this picture because it is interesting."


def with_typos(text: str, rng: random.Random) -> str:
    """A third of the words of two letters or more lose, gain, change or swap a letter."""

    def mistyped(match: re.Match[str]) -> str:
        word = match[0]
        if rng.random() >= 1 / 3:
            return word
        at, letter = rng.randrange(len(word) - 1), rng.choice(ascii_lowercase)
        head, pair, tail = word[:at], word[at : at + 2], word[at + 2 :]
        slips = (
            pair[0],
            pair[1],
            letter + pair[1],
            pair[0] + letter,
            letter.join(pair),
            pair[::-1],
        )
        return head + rng.choice([slip for slip in slips if slip != pair]) + tail

    return re.sub(r"[A-Za-z]{2,}", mistyped, text)


def judged_by(scorer: Scorer, folder: Path, responses: list[Response]) -> list[Result]:
    return list(scorer.score_responses(responses, read_pictures(folder, responses)))


def cross_validated(data: Path, answers: list[Response], shipped: Scorer) -> Judge:
    """SAILS fitted the calibration, so each fifth of its pictures gets one fitted without them."""
    model, sails, captions = (
        shipped.model,
        data / "sails/responses.csv",
        data / ON_TOPIC["Flickr8k test"][0],
    )
    photos = score_set(model, captions, read_responses(captions, {"split": "dev"}))
    scorers = []
    with TemporaryDirectory() as folder:
        for seen, unseen in GroupKFold(5).split(answers, groups=[a.prompt_id for a in answers]):
            drawings = score_set(model, sails, [answers[at] for at in seen])
            fit_calibration([drawings, photos], model.version).save(path := Path(folder, "c.json"))
            scorers.append(
                ({answers[at].prompt_id for at in unseen}, Scorer.load(calibration=path))
            )

    def judge(responses: list[Response]) -> list[Result]:
        return [
            result
            for prompts, scorer in scorers
            for result in judged_by(
                scorer, sails.parent / "pictures", [r for r in responses if r.prompt_id in prompts]
            )
        ]

    return judge


def trials(answers: list[Response], unrelated: list[str]) -> Iterator[tuple[str, list[Response]]]:
    rng = random.Random(0)
    sample = rng.sample(answers, SAMPLE)
    prompts = rng.sample(sorted({each.prompt_id for each in answers}), UNRELATED_PICTURES)
    essays = [" ".join(rng.sample(unrelated, ESSAY_SENTENCES)) for _ in sample]
    sentences = [f"{each.text.strip().partition('. ')[0].rstrip(' .')}." for each in sample]
    padded = list(zip(sample, sentences, essays, strict=True))
    yield "on topic", answers
    yield "with typos", [replace(each, text=with_typos(each.text, rng)) for each in answers]
    yield (
        "framed",
        [replace(each, text=FRAMING.format(f"{each.text.rstrip(' .')}.")) for each in sample],
    )
    yield "unrelated", [Response("", prompt, text) for prompt in prompts for text in unrelated]
    yield "sentence, then essay", [replace(each, text=f"{a} {b}") for each, a, b in padded]
    yield "essay, then sentence", [replace(each, text=f"{b} {a}") for each, a, b in padded]


def main() -> None:
    data, scorer = data_folder(__doc__), Scorer.load()
    unrelated = [
        row.cells["text"] for row in read_table(data / "unrelated/sentences.csv", ["text"])
    ]
    print(f"| answers | {' | '.join(Decision)} | an advisory | read twice | a word flagged |")
    for name in ("SAILS", "COCO", "rooms"):
        file, where = ON_TOPIC[name]
        answers = read_responses(data / file, where)
        judge: Judge = partial(judged_by, scorer, (data / file).parent / "pictures")
        if name == "SAILS":
            judge = cross_validated(data, answers, scorer)
        chosen = list(trials(answers, unrelated))
        if name == "SAILS":
            for title, labels in TRUTHFUL.items():
                chosen.append((title, read_responses(data / file, {"group": "learner", **labels})))
        for trial, responses in chosen:
            results = judge(responses)
            decisions = Counter(result.decision for result in results)
            findings = [(r.advisories, r.read_twice, r.suspect_words) for r in results]
            counts = [decisions[decision] for decision in Decision]
            counts += [sum(map(bool, column)) for column in zip(*findings, strict=True)]
            print_row(f"{name}, {trial}", *(count / len(results) for count in counts))


if __name__ == "__main__":
    main()
