import pytest
import torch

from glottoscope.models.packing import packed_weights


@pytest.mark.parametrize("rows", [0, 1, 20, 500])
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_packed_weights_give_the_same_products_and_are_removed(rows, dtype):
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Linear(37, 50), torch.nn.Linear(50, 9, bias=False)).to(dtype)
    inputs = torch.randn(1, 37, rows, dtype=dtype).mT
    with torch.inference_mode():
        expected = network(inputs)
        with packed_weights(network):
            torch.testing.assert_close(network(inputs), expected)
    assert not any("forward" in vars(layer) for layer in network)
