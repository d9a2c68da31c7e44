import random
from collections import Counter

import pytest
import torch

from pictomark.encoders.training.corpus import Caption, training_words
from pictomark.evaluate.word_measures import evaluate_words
from pictomark.formats.responses import read_responses
from pictomark.formats.training_data import Material
from pictomark.scoring.model import Model
from pictomark.settings import ScoringSettings
from pictomark.train.networks import TrainingJob, make_vtc
from pictomark.train.swapping import falsify
from pictomark.vtc.training.datasets import Batch
from pictomark.vtc.training.imagined import ImaginedPictures, word_looks
from pictomark.vtc.training.recipes import loss_of
from pictomark.vtc.training.scenes import tell_scene
from pictomark.vtc.training.slips import Slips
from pictomark.vtc.training.swaps import Swapper, examples_of, stand_ins, swapped
from pictomark.vtc.training.synonyms import synonym_pairs
from pictomark.vtc.variants import VTC_SETTINGS, SwapMethod, VtcVariant
from tests.test_vtc_network import network


def examples(*captions):
    return examples_of([Caption(training_words(text), row) for text, row in captions])


def draws(told, method, alike=frozenset()):
    swapper = Swapper(told, random.Random(0), alike)
    wrong = (swapper.swap(told[0], method) for _ in range(2_000))
    return Counter(" ".join(swapped(told[0].words, each)) for each in wrong if each)


def test_natural_swaps_keep_the_tag_follow_frequency_and_are_never_true():
    others = [("the man is sitting", 1)] * 9 + [("the girl is sitting", 2)]
    told = examples(("the dog is running", 0), ("the puppy is running", 0), *others)
    made = draws(told, SwapMethod.NATURAL)
    assert made.keys() == {"the man is running", "the girl is running", "the dog is sitting"}
    assert made["the man is running"] / made["the girl is running"] == pytest.approx(9, rel=0.3)

    made = draws(told, SwapMethod.RANDOM, {("girl", "running")})
    assert made["the man is running"] / made["the girl is running"] == pytest.approx(1, rel=0.3)
    assert "the sitting is running" in made
    assert "the dog is girl" not in made


def test_fluent_swaps_bring_in_words_that_rule_the_true_ones_out():
    made = draws(examples(("two red dogs are sitting", 0)), SwapMethod.FLUENT)
    assert made.keys() >= {
        "three red dogs are sitting",
        "two blue dogs are sitting",
        "two red cats are sitting",
        "two red dogs are standing",
    }


def test_stand_ins_are_learnt_from_several_peoples_captions():
    told = [(f"the {noun} is here", row) for row in range(6) for noun in ("poodle", "dog")]
    told += [(f"the {noun} is here", row) for row in range(6, 12) for noun in ("man", "man")]
    assert stand_ins(examples(*told)) == {("poodle", "dog"), ("dog", "poodle")}


def test_a_general_word_stands_for_a_particular_one_and_not_the_reverse():
    pairs = synonym_pairs()
    assert {("apples", "fruits"), ("jogging", "running"), ("running", "jogging")} <= pairs
    assert not {("fruit", "apple"), ("apple", "banana")} & pairs


def test_scenes_are_told_in_plain_words():
    rng = random.Random(0)
    tellings = [tell_scene(rng, sentences=3) for _ in range(3_000)]
    assert len({each.plainest for each in tellings}) > 900
    assert all(word.isalpha() for each in tellings for words in each.sentences for word in words)


def test_a_slip_never_touches_the_wrong_word(scorer):
    lexicon, made = scorer.model.lexicon, set()
    slips = Slips(scorer.model.vtc.known, lexicon, random.Random(0))
    cat, boy, *rest = lexicon.ids(training_words("cat boy is riding the horse"))
    for _ in range(600):
        sentence = [(cat, boy, True), *((word, word, False) for word in rest)]
        slips.make_one(sentence)
        assert [word for word in sentence if word[2]] == [(cat, boy, True)]
        made.add(" ".join(lexicon.words[word] for word, _, _ in sentence))
    assert {"cat is ride the horse", "cat is riding the house", "cat is riding horse"} <= made


@pytest.mark.parametrize("shared_space", [False, True])
def test_an_imagined_picture_follows_its_text(shared_space):
    torch.manual_seed(0)
    texts, lock = torch.randn(2_000, 16), torch.eye(16) if shared_space else torch.randn(16, 16)
    views = (texts @ lock + 0.1 * torch.randn(2_000, 16))[:, None]
    imagination = ImaginedPictures(
        texts[50:], torch.arange(50, 2_000), views, texts[:50], shared_space
    )
    imagined = imagination.draw(torch.arange(50), torch.Generator().manual_seed(0))
    assert torch.cosine_similarity(imagined, views[:50], dim=-1).mean() > 0.9


def test_a_words_look_is_its_own_part_of_its_sentences():
    torch.manual_seed(0)
    parts, sentences = torch.randn(30, 32), torch.rand(3_000, 30).topk(3).indices
    looks = word_looks(sentences.tolist(), parts[sentences].sum(dim=1), 30)
    assert torch.cosine_similarity(looks, parts).min() > 0.9


@pytest.mark.parametrize("variant", [VtcVariant.GATED_BIAS, VtcVariant.TWO_STAGE])
def test_correction_reaches_the_detector_only_end_to_end(lexicon, variant):
    model, views, gradients = network(lexicon, variant), torch.randn(1, 1, 12), []
    for true_word in (5, 6):
        ids, true_ids = torch.tensor([[2, 3, 4]]), torch.tensor([[2, true_word, 4]])
        loss = loss_of(model, Batch(ids, true_ids, ids != true_ids, views))
        gradients += torch.autograd.grad(loss, model.distance.weight)
    assert gradients[0].allclose(gradients[1]) != model.settings.end_to_end


@pytest.mark.parametrize("variant", [VtcVariant.N_GRAMS, VtcVariant.GATED_BIAS])
def test_the_papers_variants_learn_and_load(material, tmp_path, variant):
    settings, (captions, _, pictures) = ScoringSettings(model=tmp_path / "model"), material
    make_vtc(TrainingJob(settings, Material(captions, pictures), settings.model, steps=60), variant)
    model = Model(settings, torch.device("cpu"))
    assert model.vtc.settings == VTC_SETTINGS[variant]
    rows = falsify(read_responses(captions, {"split": "train"}), SwapMethod.NATURAL, 1, seed=0)
    measured = evaluate_words(model, rows, pictures)
    assert measured.with_picture.found > 0.9
    assert (measured.with_picture == measured.text_only) == (variant is VtcVariant.N_GRAMS)
