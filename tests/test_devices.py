"""torch's own words for each fault, from a mock: no such GPU was at hand."""

import warnings

import pytest
import torch

from pictomark.encoders.devices import best_device


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        ("CUDA error: no kernel image is available for execution on the device", "isn't supported"),
        ("CUDA error: CUDA-capable device(s) is/are busy\nMore detail", "is/are busy). Check"),
    ],
)
def test_a_gpu_that_cant_run_a_kernel_is_explained(monkeypatch, caplog, error, advice):
    def fail(*_, **__):
        raise RuntimeError(error)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", fail)
    assert best_device().type == "cpu"
    assert advice in caplog.text
    assert "Using the CPU" in caplog.text


def test_an_old_driver_is_explained(monkeypatch, caplog):
    warning = "CUDA initialization: The NVIDIA driver on your system is too old (found 11040)."
    monkeypatch.setattr(torch.cuda, "is_available", lambda: warnings.warn(warning, stacklevel=1))
    assert best_device().type == "cpu"
    assert "Update the driver" in caplog.text


def test_a_machine_without_a_gpu_hears_nothing(monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert best_device().type == "cpu"
    assert not caplog.text
