from types import SimpleNamespace

import pytest
import torch

from glottoscope.models.cpu_kernel import OneDnnLinear, linear, use_onednn


@pytest.fixture(autouse=True)
def on_any_processor(monkeypatch):
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "AVX512")


@pytest.mark.parametrize("has_bias", [True, False])
@pytest.mark.parametrize("shape", [(), (0,), (1,), (7,), (3, 5), (2, 3, 4)])
def test_it_gives_the_float64_product_for_any_shape_and_layout(shape, has_bias):
    torch.manual_seed(0)
    layer = OneDnnLinear(300, 257, has_bias).requires_grad_(False)
    for inputs in (torch.randn(*shape, 300), torch.randn(*shape, 600)[..., ::2]):
        for weight in (layer.weight, layer.weight.T.contiguous().T):
            layer.weight = torch.nn.Parameter(weight, requires_grad=False)
            expected = inputs.double() @ weight.double().T + (layer.bias if has_bias else 0)
            with torch.inference_mode():
                torch.testing.assert_close(layer(inputs), expected.float())


def test_other_precisions_and_training_take_the_usual_way():
    layer = OneDnnLinear(4, 2)
    layer(torch.ones(3, 4)).sum().backward()
    assert layer.weight.grad.eq(3).all()
    with torch.inference_mode():
        assert layer.double()(torch.ones(3, 4).double()).dtype == torch.float64


@pytest.mark.parametrize("other", [None, torch.ops.aten.relu], ids=["absent", "with other arguments"])
def test_without_torchs_private_call_the_public_one_serves(monkeypatch, other):
    monkeypatch.setattr(torch.ops, "mkldnn", SimpleNamespace(**{"_linear_pointwise": other} if other else {}))
    inputs, weight = torch.randn(3, 4), torch.randn(5, 4)
    torch.testing.assert_close(linear(inputs, weight), inputs @ weight.T)


def test_only_large_layers_get_it():
    use_onednn(network := torch.nn.Sequential(torch.nn.Linear(256, 256), torch.nn.Linear(256, 8)))
    assert [isinstance(layer, OneDnnLinear) for layer in network] == [True, False]
