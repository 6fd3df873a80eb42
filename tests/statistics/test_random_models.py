"""Real networks with random weights do not follow typology beyond their tokenizer, which no simulation can show."""

import numpy as np
import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from glottoscope.corpora.uriel import read_features
from glottoscope.languages import language_key
from glottoscope.models.tokens import Encoded
from glottoscope.statistics.pairs import CONTROLS, Pairs
from glottoscope.statistics.partial import partial_statistics
from glottoscope.surface.distances import Text, surface_distances
from tests.models.tiny import tiny_config

CODES = "arb_Arab ben_Beng bul_Cyrl ces_Latn deu_Latn eng_Latn fin_Latn fra_Latn heb_Hebr hin_Deva hun_Latn ind_Latn"
CODES += " ita_Latn jpn_Jpan kor_Hang nld_Latn pes_Arab pol_Latn por_Latn ron_Latn rus_Cyrl spa_Latn swe_Latn swh_Latn"
CODES += " tha_Thai tur_Latn ukr_Cyrl urd_Arab vie_Latn yue_Hant"
N_MODELS, N_SENTENCES = 50, 8


@pytest.fixture(scope="module")
def pairs(corpora):
    """The pairs of the raw and of the centred sentence vectors, with every layer of every model as a layer."""
    codes = CODES.split()
    lines = [next((corpora / "flores200").rglob(f"{code}.*")).read_text("utf-8").splitlines()[:100] for code in codes]
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    tokenizer.train_from_iterator(lines, trainers.BpeTrainer(vocab_size=2000, initial_alphabet=alphabet))

    def encode(texts):
        ids = [own.ids[:40] for own in tokenizer.encode_batch(texts)]
        return [Encoded(tuple(own), tuple(range(len(own)))) for own in ids]

    texts = [Text(code, str(at), own[at]) for code, own in zip(codes, lines, strict=True) for at in range(N_SENTENCES)]
    sequences = [torch.tensor(own.ids) for own in encode([text.text for text in texts])]
    ids = torch.nn.utils.rnn.pad_sequence(sequences, batch_first=True, padding_value=-1)
    shares = (ids >= 0) / (ids >= 0).sum(dim=1, keepdim=True)
    config, vectors = tiny_config("llama"), []
    config.vocab_size = 2000
    for seed in range(N_MODELS):
        torch.manual_seed(seed)
        with torch.inference_mode():
            states = transformers.AutoModel.from_config(config)(ids.clamp(0), output_hidden_states=True).hidden_states
        vectors += [(own * shares[:, :, None]).sum(dim=1).reshape(len(codes), N_SENTENCES, -1) for own in states]

    raw, (a, b) = torch.stack(vectors).double(), np.triu_indices(len(codes), 1)
    keys, reference = np.array([language_key(code, "the test") for code in codes]), syntax_distances(codes)
    found = []
    for own, controls in zip(
        (raw, raw - raw.mean(dim=(1, 2), keepdim=True)),
        surface_distances("sentence", texts, encode, with_centered=True),
        strict=True,
    ):
        directions = torch.nn.functional.normalize(own, dim=3).flatten(2)
        distances = 1 - (directions @ directions.mT).numpy()[:, a, b].T / N_SENTENCES
        controls = controls.to_pandas()[CONTROLS].to_numpy()
        found += Pairs(keys, a, b, reference, distances, controls, np.arange(len(raw))).complete()
    return found


def syntax_distances(codes):
    names = [code[:3] for code in codes]
    features = read_features(names).to_pandas().query("feature_set == 'syntax'")
    values = features.pivot(index="iso639_3", columns="feature", values="value").loc[names].to_numpy()
    is_known, values = np.isfinite(values), np.nan_to_num(values)
    squares = values**2 @ is_known.T
    return np.arccos(np.clip(values @ values.T / np.sqrt(squares * squares.T), -1, 1))


@pytest.mark.parametrize("n_languages", [13, 30])
def test_few_layers_are_significant_and_none_once_the_models_are_counted(pairs, n_languages):
    ps = np.array([partial_statistics(own.where(own.b < n_languages))["p_partial"] for own in pairs])
    assert ps.shape == (2, 3 * N_MODELS)
    assert np.mean(ps < 0.05, axis=1).max() <= 0.08
    assert ps.min() * ps.size > 0.05


def test_their_raw_r_is_high(pairs):
    assert np.corrcoef(pairs[0].typology, pairs[0].distances.T)[0, 1:].mean() > 0.2
