import pytest
import torch
import transformers

from glottoscope.errors import GlottoscopeError
from glottoscope.models.blocks import blocks
from glottoscope.models.kinds import reading_layers
from glottoscope.models.loading import LoadedModel
from glottoscope.models.states import states_by_layer
from tests.models.tiny import DECODERS, ENCODER_DECODERS, ENCODERS, WRAPPED, saved_class, tiny_config


@pytest.mark.parametrize("family", [*DECODERS, *ENCODERS, *WRAPPED, *ENCODER_DECODERS, "mamba"])
def test_each_block_puts_out_its_layers_hidden_state(family):
    config = tiny_config(family)
    if family == "mistral3":
        config.vision_config.num_hidden_layers = config.text_config.num_hidden_layers
    model, outputs = LoadedModel(saved_class(family).from_config(config).eval(), None), []
    for block in blocks(model):
        block.register_forward_hook(lambda _, __, out: outputs.append(out[0] if isinstance(out, tuple) else out))
    ids = torch.tensor([[0, 7, 8, 9]])
    with torch.inference_mode():
        states = states_by_layer(model, ids, reading_layers(model.network)(ids, output_hidden_states=True))
    assert len(outputs) == len(states) - 1 > 1
    assert all(map(torch.equal, outputs[:-1], states[1:-1]))


def test_layers_that_share_one_block_are_refused():
    config = transformers.AlbertConfig(vocab_size=9, hidden_size=8, num_attention_heads=2, intermediate_size=8)
    with pytest.raises(GlottoscopeError, match="12 layers in one list"):
        blocks(LoadedModel(transformers.AlbertModel(config), None))
