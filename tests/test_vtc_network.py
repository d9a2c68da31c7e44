from dataclasses import replace

import pytest
import torch
from torch.nn.functional import normalize

from benchmarks.vtc_measures import outcome_of
from pictomark.encoders.batching import padded
from pictomark.encoders.lexicon import UNKNOWN
from pictomark.vtc.learners import build_vtc
from pictomark.vtc.variants import VTC_SETTINGS, Visual, VtcVariant

SIZE = 8


def network(lexicon, variant):
    model = build_vtc(lexicon, replace(VTC_SETTINGS[variant], size=SIZE, known_words=10))
    model.known.ids[:] = model.known.numbers[:] = torch.arange(10)
    model.known.telling[2:] = True
    return model.eval()


def detected(model, sentences, views):
    encoded = model.encode_sentences(padded(sentences))
    return model.detect(encoded, model.encode_pictures(views), model.answer_vectors())


@torch.no_grad()
def test_the_network_computes_the_papers_equations(lexicon):
    model, ids = network(lexicon, VtcVariant.GATED_BIAS), torch.tensor([2, 3, 4, 5])
    model.n_grams.positions.normal_()
    omega = normalize(torch.randn(12), dim=0)
    x = model.from_lexicon(lexicon.vectors[ids])
    short = x * torch.sigmoid(model.n_grams.positions[:4])  # (4)
    for layer in model.n_grams.layers:
        filters = layer.weight.view(2 * SIZE, 3, SIZE).mT
        a, b = torch.conv1d(short.T, filters, layer.bias, padding=1).T.chunk(2, dim=1)
        short = a * torch.sigmoid(b)  # (5)

    def encoded(lstm, fragment):
        return lstm(torch.cat([torch.zeros(1, SIZE), fragment]))[0][-1]

    left, right = model.fragments.left, model.fragments.right
    sides = [
        torch.cat([encoded(left, x[:t]), encoded(right, x[t + 1 :].flip(0))]) for t in range(4)
    ]
    rebuilt = short + model.fragments.join(torch.stack(sides))  # (6)
    bias = normalize(model.visual(omega), dim=0) * torch.sigmoid(model.visual_gate(x))  # (8), (9)
    match = SIZE**0.5 * normalize(rebuilt) * normalize(x)
    expected = model.distance(SIZE**0.25 * (match + bias))[:, 0]  # (10)
    torch.testing.assert_close(detected(model, [ids.tolist()], omega[None, None])[0], expected)

    u_q = expected.softmax(dim=0) @ torch.tanh(model.question(rebuilt))  # (12), (13)
    u_v = torch.tanh(model.visual_answer(3 * omega))  # (14)
    answers = model.answer_vectors()
    logits = answers @ (u_q + u_v) + model.answers.bias  # (15)
    chances = model.correct(
        u_q[None], model.encode_pictures(omega[None, None]), torch.tensor([0]), answers
    )
    torch.testing.assert_close(chances[0], logits.log_softmax(dim=0))


@pytest.mark.parametrize(
    ("variant", "changed"),
    [
        (VtcVariant.VANILLA, "---XXXX"),
        (VtcVariant.ONE_WAY, "----XXX"),
        (VtcVariant.LONG_TERM, "XXX-XXX"),
        (VtcVariant.N_GRAMS, "-XXXXX-"),
        (VtcVariant.TEXT, "XXXXXXX"),
    ],
)
def test_each_ablation_sees_only_its_own_context(lexicon, variant, changed):
    sentences = padded([[2, 3, 4, 5, 6, 7, 8], [2, 3, 4, 9, 6, 7, 8]])
    first, second = network(lexicon, variant).encode_sentences(sentences).rebuilt
    assert (
        "".join("-X"[not a.allclose(b, atol=1e-6)] for a, b in zip(first, second, strict=True))
        == changed
    )


@pytest.mark.parametrize("variant", list(VtcVariant))
def test_padding_changes_nothing_and_only_visual_variants_see(lexicon, variant):
    model, views = network(lexicon, variant), torch.randn(2, 3, 12)
    together = detected(model, [[2, 3], [4, 5, 6, 7, 8]], views)
    alone, elsewhere = detected(model, [[2, 3]] * 2, views)
    torch.testing.assert_close(together[0, :2], alone)
    assert together[0, 2:].isneginf().all()
    assert alone.allclose(elsewhere) == (model.settings.visual == Visual.NONE)


def test_the_papers_measures_on_a_worked_example():
    suspicion = torch.tensor([0.5, 0.2, 0.3]).log()
    corrections = torch.tensor([[0, 0, 0.9, 0.1], [0, 0, 0.4, 0.6], [0, 0, 0.8, 0.2]]).log()
    # The pairs in order: (0, 2), (2, 2), (1, 3), (1, 2), (2, 3), (0, 3).
    found = outcome_of(suspicion, corrections, {0: 2, 1: 3})
    assert found == ([True, False], [True, False], [1, 1 / 2], pytest.approx((1 + 2 / 3) / 2))
    assert outcome_of(suspicion, corrections, {0: UNKNOWN}) == ([True], [False], [0], 0)
