"""The product through oneDNN and the plain one, each against torch's public operators."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional
from torch.profiler import ProfilerActivity, profile

from pictomark.encoders import dense


@pytest.fixture(params=[True, False], ids=["onednn", "plain"])
def onednn(request, monkeypatch):
    if request.param and not dense.USES_ONEDNN:
        pytest.skip("this torch or processor takes the plain product")
    monkeypatch.setattr(dense, "USES_ONEDNN", request.param)
    with torch.no_grad():
        yield request.param


@given(
    shape=st.lists(st.integers(1, 24), max_size=2),
    gelu=st.sampled_from([None, "tanh", "none"]),
    biased=st.booleans(),
    laid_out=st.booleans(),
)
def test_both_ways_give_the_same_product(onednn, shape, gelu, biased, laid_out):
    torch.manual_seed(0)
    inputs, weight = torch.randn(*shape, 128), torch.randn(160, 128) / 12
    bias = torch.randn(160) if biased else None
    expected = functional.linear(inputs, weight, bias)
    expected = functional.gelu(expected, approximate=gelu) if gelu else expected
    found = dense.linear(
        inputs, dense.prepared(weight, 64) if laid_out else weight, bias, gelu=gelu
    )
    torch.testing.assert_close(found, expected)


def test_the_plain_way_calls_no_private_operator(onednn):
    with profile(activities=[ProfilerActivity.CPU]) as recorded:
        dense.linear(torch.ones(64, 128), dense.prepared(torch.ones(160, 128), 64))
    private = {event.name for event in recorded.events() if event.name.startswith("mkldnn::")}
    used = {"mkldnn::_linear_pointwise", "mkldnn::_reorder_linear_weight"}
    assert private == (used if onednn else set())


@pytest.mark.parametrize(
    ("version", "machine", "tested"),
    [
        ("2.14.1+cu130", "x86_64", True),
        ("2.13.0+cpu", "x86_64", True),
        ("2.11.0", "x86_64", False),
        ("2.15.0", "x86_64", False),
        ("2.140.0", "x86_64", False),
        ("2.14.1", "aarch64", False),
    ],
)
def test_only_a_tested_torch_takes_the_private_operators(version, machine, tested):
    assert dense.onednn_is_tested(version, machine) == tested
