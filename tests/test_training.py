import gzip
import json
import random

import pytest
import torch

from benchmarks.servers import PICTOMARK, Service, eventually
from pictomark import Scorer
from pictomark.demo import PICTURES
from pictomark.encoders.lexicon import Lexicon
from pictomark.encoders.training.corpus import training_words
from pictomark.encoders.training.grammar import ROOM_SETTINGS, generated
from pictomark.encoders.training.rewrites import learner_rewrite
from pictomark.evaluate.relevance_measures import LabelledSet, evaluate
from pictomark.formats.training_data import Material
from pictomark.relevance.variants import SETTINGS, Variant
from pictomark.scoring.model import Model
from pictomark.settings import ScoringSettings
from pictomark.train.networks import TrainingJob, make_paper_variant
from tests.support import CAT, COFFEE, SUBJECTS, pictomark, write_csv


def test_a_model_trained_from_nothing_learns_and_scores(material, tmp_path):
    model, extra = tmp_path / "model", tmp_path / "extra.txt.gz"
    extra.write_bytes(gzip.compress(b"A dog is in a room.\n\nThe dog is here.\n"))
    common = (*material, "--text", extra, "--out", model)
    pictomark("train", "relevance", *common, "--vocabulary", 60, "--lessons", 100, "--steps", 90)
    pictomark("train", "vtc", *common, "--steps", 90)
    pictomark("train", "calibration", material[0], "--where", "split=train", "--out", model)

    words = Lexicon.load(model).words
    assert "dog" in words
    assert "zebra" not in words
    scorer, answers = Scorer.load(model, word_threshold=0.5), ["A cat is here.", "A cup is here."]
    (cat, cup), (cat_on_coffee, cup_on_coffee) = (scorer.score(p, answers) for p in (CAT, COFFEE))
    assert min(cat.relevance, cup_on_coffee.relevance) > max(cup.relevance, cat_on_coffee.relevance)
    assert cat.suspect_words == []
    assert [word.word for word in cup.suspect_words] == ["cup"]
    assert cup.suspect_words[0].suggestions[0] in SUBJECTS["cat"]
    assert "already holds" in pictomark("train", "vtc", *common, status=1).stderr
    (model / "relevance.json").unlink()
    assert "holds a vtc" in pictomark("train", "relevance", *common, status=1).stderr


def test_vtc_alone_builds_on_the_shipped_reader_and_repeats_with_its_seed(
    material, tmp_path, scorer
):
    for name in ("first", "second"):
        pictomark("train", "vtc", *material, "--steps", 2, "--out", tmp_path / name)
    first, second = (tmp_path / name / "vtc.safetensors" for name in ("first", "second"))
    assert first.read_bytes() == second.read_bytes()
    assert (
        json.loads(first.with_suffix(".json").read_text())["lexicon"] == scorer.model.lexicon.digest
    )


@pytest.mark.parametrize("variant", list(Variant)[:4])
def test_each_of_the_papers_variants_learns(material, tmp_path, variant):
    settings, (captions, _, pictures) = ScoringSettings(model=tmp_path / "model"), material
    job = TrainingJob(settings, Material(captions, pictures), settings.model, steps=60)
    make_paper_variant(job, variant, "siglip2", None)
    model = Model(settings, torch.device("cpu"))
    assert model.relevance.settings == SETTINGS[variant]
    found = evaluate(model, None, LabelledSet(captions, pictures, {"split": "train"})).made
    assert found.accuracy == 1
    assert (found.positive > 1) == SETTINGS[variant].cross_entropy


def test_a_killed_run_resumes_and_ends_as_an_unbroken_one(material, tmp_path):
    command = ("train", "relevance", *material, "--variant", "dropout", "--steps", 200, "--out")
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    pictomark(*command, whole)
    process = Service([*PICTOMARK, *command, broken], "", tmp_path / "training.log")
    eventually(lambda: any(broken.glob("checkpoints/*.pictomark-checkpoint")))
    process.kill()
    assert "unfinished run" in pictomark(*command, broken, "--seed", 1, status=1).stderr
    assert "resuming after step" in pictomark(*command, broken).stderr
    assert {file.name: file.read_bytes() for file in broken.iterdir()} == {
        file.name: file.read_bytes() for file in whole.iterdir()
    }


def test_fine_tuning_teaches_a_boards_own_wording_and_keeps_the_rest(tmp_path, scorer):
    nicknames = {"cat": "the boss", "coffee": "the fuel", "astronaut": "the neighbour"}
    endings = ("is here", "is ready", "is waiting", "looks good", "is in the picture")
    rows = [(prompt, f"{name} {end}") for prompt, name in nicknames.items() for end in endings]
    answers = write_csv(tmp_path / "board.csv", [(n, *row) for n, row in enumerate(rows)])
    folder = tmp_path / "tuned"
    (folder / "checkpoints").mkdir(parents=True)
    (folder / "checkpoints/mine.safetensors").write_text("the user's own")
    pictomark("train", "relevance", answers, "--pictures", PICTURES, "--fine-tune", "--out", folder)
    tuned = Model(ScoringSettings(model=folder), torch.device("cpu"))
    before, after = (
        evaluate(model, None, LabelledSet(answers, PICTURES)).made.accuracy
        for model in (scorer.model, tuned)
    )
    assert before < after == 1
    assert [file.name for file in folder.glob("checkpoints/*")] == ["mine.safetensors"]
    assert tuned.vtc.digest == scorer.model.vtc.digest
    assert tuned.relevance.lstm.weight_hh_l0.equal(scorer.model.relevance.lstm.weight_hh_l0)


@pytest.mark.parametrize(
    "rule", ["action", "interior", "outdoors", "framing", "essay", "room_opening"]
)
def test_the_grammar_expands_every_slot(rule):
    rng = random.Random(0)
    sentences = {generated(rule, rng, rng.choice(ROOM_SETTINGS)) for _ in range(1_500)}
    assert len(sentences) > 300
    assert not {"vbg", "vbz", "vbd", "vbn", "nns"} & {word for each in sentences for word in each}


def test_a_mistyped_filter_is_refused(material, tmp_path):
    options = ("--where", "splitt=dev", "--out", tmp_path)
    assert "'splitt'" in pictomark("train", "calibration", material[0], *options, status=1).stderr


def test_rewrites_read_as_learners_answers():
    caption, rng = (
        training_words("A man in a red hat rides a horse on the beach."),
        random.Random(0),
    )
    rewrites = {" ".join(learner_rewrite(caption, rng)) for _ in range(300)}
    assert {"the man is riding a horse", "he is riding a horse on the beach"} <= rewrites
