"""Where a family keeps its blocks: `h` in GPT-2, `encoder.layer` in BERT, `language_model.layers` in Gemma 3."""

import torch

from glottoscope.errors import GlottoscopeError
from glottoscope.models.kinds import reading_layers
from glottoscope.models.loading import LoadedModel


def blocks(model: LoadedModel) -> list[torch.nn.Module]:
    """Returns the blocks that read a text, in order. Of an encoder-decoder, they are the encoder's.

    Block number n, counting from 1, puts out the hidden state of layer n; only the last layer's has a norm after it.
    They are the list that has one member for each layer and lies nearest to the table of subwords, since a vision
    tower or a layer's experts can be as many.
    """
    reader = reading_layers(model.network)
    n_layers, table = reader.config.get_text_config().num_hidden_layers, reader.get_input_embeddings()
    paths = {module: name.split(".") for name, module in reader.named_modules()}
    nearness = {
        module: (sum(path[:n] == paths[table][:n] for n in range(len(path))), -len(path))
        for module, path in paths.items()
        if isinstance(module, torch.nn.ModuleList) and len(module) == n_layers
    }
    nearest = [module for module, own in nearness.items() if own == max(nearness.values())]
    if len(nearest) != 1:
        raise GlottoscopeError(
            f"{model.network.name_or_path} does not keep its {n_layers} layers in one list, so they cannot be told "
            "apart. Use another model for this analysis."
        )
    return list(nearest[0])
