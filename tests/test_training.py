import gzip
import json
import random
import shutil
from itertools import product

import pytest
import torch

from encoders.lexicon import Lexicon
from encoders.training.corpus import training_words
from encoders.training.rewrites import learner_rewrite
from pictomark import Scorer
from pictomark.demo import PICTURES
from tests.support import CAT, COFFEE, pictomark, write_csv
from vtc.imagined import ImaginedPictures
from vtc.swaps import Swapper, example_of

SUBJECTS = {"cat": ("cat", "kitten"), "coffee": ("cup", "coffee"), "astronaut": ("woman", "lady")}


@pytest.fixture
def material(tmp_path):
    """Model-written captions for the demo's pictures, and one row that must not be learnt from."""
    rows = [
        (prompt, f"{article} {noun} is {place}.", "train")
        for prompt, nouns in SUBJECTS.items()
        for article, noun, place in product(("A", "The"), nouns, ("here", "in a room", "indoors"))
    ]
    rows = [*rows * 12, ("cat", "A zebra zebra zebra.", "test")]
    header = ("response_id", "prompt_id", "text", "split")
    path = write_csv(tmp_path / "captions.csv", [(n, *row) for n, row in enumerate(rows)], header)
    return path, "--pictures", shutil.copytree(PICTURES, tmp_path / "pictures")


def test_a_model_trained_from_nothing_learns_and_scores(material, tmp_path):
    model, extra = tmp_path / "model", tmp_path / "extra.txt.gz"
    extra.write_bytes(gzip.compress(b"A dog is in a room.\n\nThe dog is here.\n"))
    common = (*material, "--text", extra, "--out", model)
    pictomark("train", "relevance", *common, "--vocabulary", 60, "--sentences", 60, "--steps", 90)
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


def test_a_swap_changes_one_word_to_one_that_isnt_true_of_the_picture(scorer):
    lexicon = scorer.model.lexicon
    captions = [("the dog is running", 0), ("the puppy is running", 0), ("the man is sitting", 1)]
    examples = [example_of(training_words(text), row, lexicon) for text, row in captions]
    swapper = Swapper(examples, random.Random(0))
    swaps = [swapper.swap(examples[0]) for _ in range(100)]
    assert {
        (" ".join(lexicon.words[word] for word in swap.ids), lexicon.words[swap.true_word])
        for swap in swaps
        if swap.place is not None
    } == {("the man is running", "dog"), ("the dog is sitting", "running")}


def test_an_imagined_picture_follows_its_text():
    torch.manual_seed(0)
    texts, turn = torch.randn(2_000, 8), torch.randn(8, 8)
    pictures = texts @ turn + 0.1 * torch.randn(2_000, 8)
    imagined = ImaginedPictures(texts[50:], pictures[50:], texts[:50]).draw(torch.arange(50))
    assert torch.cosine_similarity(imagined, pictures[:50]).mean() > 0.98
