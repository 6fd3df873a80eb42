"""Decoders beside a vision tower, and encoder-decoders, against transformers on one text at a time."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import torch
import transformers
from scipy.spatial.distance import cosine, jensenshannon

from glottoscope.errors import GlottoscopeError
from glottoscope.generation.local import greedy, padded
from glottoscope.generation.local.chat import encode_prompt
from glottoscope.generation.local.generator import answer_prompts
from glottoscope.generation.local.sampling import greedy_scores
from glottoscope.models.alignment import align
from glottoscope.models.checkpoint import Checkpoint
from glottoscope.models.inspection import inspect_model
from glottoscope.models.loading import LoadedModel, load_model, load_outline
from glottoscope.models.source_languages import source_codes
from glottoscope.models.states import pooled_states
from glottoscope.models.tokens import encode
from glottoscope.notes import Notes
from glottoscope.probes.features import tokenize_rows
from glottoscope.trees.comparison import compare_trees
from glottoscope.trees.gaps import sentence_gaps
from glottoscope.trees.rows import tree_rows
from tests.models import passes
from tests.models.tiny import ENCODER_DECODERS, WRAPPED, byte_tokenizer, saved_class, tiny_config
from tests.trees import reference

FAMILIES = WRAPPED + ENCODER_DECODERS


@pytest.fixture(scope="module")
def whole(tiny_model):
    return lambda family: (
        saved_class(family)
        .from_pretrained(tiny_model(family).location, attn_implementation="eager")
        .requires_grad_(False)
    )


@pytest.mark.parametrize("family", FAMILIES)
def test_kind_shape_and_outline(tiny_model, family):
    source = tiny_model(family)
    facts = inspect_model(source.location, None, "", False)
    assert facts.kind == ("decoder" if family in WRAPPED else "encoder-decoder")
    outline, base = load_outline(source), load_model(source, eager=True)
    assert passes.structure(base)["states"].shape == (facts.n_layers + 1, 3, facts.width)
    for model in (base, load_model(source, "causal"), load_model(replace(source, untrained_seed=1))):
        assert (model.start_ids, model.max_tokens) == (outline.start_ids, outline.max_tokens)
        assert model.tokenizer.backend_tokenizer.to_str() == outline.tokenizer.backend_tokenizer.to_str()


@pytest.mark.parametrize("family", FAMILIES)
def test_states_and_gaps_equal_a_plain_loop(tiny_model, whole, family):
    model, network = load_model(tiny_model(family), eager=True), whole(family)
    aligned = align(model.tokenizer, passes.TEXTS, passes.SPANS)
    found, with_maps = passes.structure(model), [2, 4] if family == "qwen3_5" else [1, 2]
    for at, (text, gaps) in enumerate(zip(aligned, sentence_gaps(model, aligned).wait(), strict=True)):
        ids, wanted = torch.tensor([text.ids]), {"output_hidden_states": True, "output_attentions": True}
        if family in WRAPPED:
            output = network(ids, **wanted)
            states, maps, own = output.hidden_states, output.attentions, slice(1, None)
            # The last layer comes after the final norm.
            torch.testing.assert_close(
                network.get_output_embeddings()(found["states"][-1, at]),
                output.logits[0, own].mean(0),
                atol=1e-4,
                rtol=1e-4,
            )
        else:
            output = network(ids, decoder_input_ids=ids[:, :1], **wanted)
            states, maps, own = output.encoder_hidden_states, output.encoder_attentions, slice(-1)
        torch.testing.assert_close(found["states"][:, at], torch.cat(states)[:, own].mean(1), atol=1e-3, rtol=1e-4)
        expected = {}
        for layer, weights in zip(with_maps, maps, strict=True):
            by_key = torch.stack([weights[0].double()[:, :, group].sum(2) for group in text.subwords], 2)
            rows = [by_key[:, group].mean(1).numpy() for group in text.subwords]
            expected["attention_jsd", layer] = [jensenshannon(*rows[i : i + 2], axis=1).mean() for i in (0, 1)]
        for layer, state in enumerate(states[1:], 1):
            vectors = [state[0, group].double().mean(0) for group in text.subwords]
            expected["hidden_cosine", layer] = [cosine(*vectors[i : i + 2]) / 2 for i in (0, 1)]
        assert gaps.keys == list(expected)
        assert gaps.values.tolist() == [pytest.approx(row, abs=1e-4) for row in expected.values()]
    assert len(passes.probes(model)) == len(states)


def test_layers_without_a_map_have_no_attention_tree_and_are_counted(tiny_model, tmp_path):
    model, notes = load_model(tiny_model("qwen3_5"), eager=True), Notes()
    treebanks = reference.treebanks({("en", "1"): ["The", "cat", "sleeps"], ("en", "2"): ["Yes"]})
    spans = [list(zip(own["starts"], own["ends"], strict=True)) for own in treebanks.to_pylist()]
    gaps = sentence_gaps(model, align(model.tokenizer, treebanks["text"].to_pylist(), spans)).wait()
    pq.write_table(tree_rows(treebanks, gaps), tmp_path / "trees.parquet")
    rows = compare_trees(tmp_path / "trees.parquet", treebanks, notes).to_pylist()
    assert [row["layer"] for row in rows if row["measure"] == "attention_jsd"] == [2, 4]
    assert [row["layer"] for row in rows if row["measure"] == "hidden_cosine"] == [1, 2, 3, 4]
    assert notes.left_out["layer without an attention map, in attention trees only"] == 2


@pytest.mark.parametrize("family", FAMILIES)
def test_answers_in_one_padded_batch_equal_generate(tiny_model, whole, family, monkeypatch):
    model, network, batches, decode = load_model(tiny_model(family), "causal"), whole(family), [], padded.decode
    prompts = {at: encode_prompt(model.tokenizer, text) for at, text in enumerate(passes.TEXTS)}
    expected = {
        at: network.generate(torch.tensor([ids]), do_sample=False, max_new_tokens=6)[0].tolist()[
            len(ids) if family in WRAPPED else 1 :
        ]
        for at, ids in prompts.items()
    }
    assert len(set(map(tuple, expected.values()))) > 1
    monkeypatch.setattr(padded, "decode", lambda *given: batches.append(given[4]) or decode(*given))
    assert dict(greedy.continue_greedily(model, prompts, 6)) == expected
    assert batches[-1] == 3


@pytest.mark.parametrize("family", WRAPPED)
def test_facts_and_verdicts_equal_a_plain_loop(tiny_model, whole, family):
    model, network = load_model(tiny_model(family), "causal"), whole(family)
    [yes, no] = (model.tokenizer.convert_tokens_to_ids(letters) for letters in (["Y", "y"], ["N", "n"]))
    verdicts = passes.verdicts(model)
    for text, score in zip(passes.TEXTS, passes.fact_scores(model), strict=True):
        ids = torch.tensor([model.tokenizer.encode(text)])
        assert float(score) == pytest.approx(-network(ids, labels=ids).loss.item(), abs=1e-4)
        chances = network(torch.tensor([encode_prompt(model.tokenizer, text)])).logits[0, -1].softmax(0)
        share = float(chances[yes].sum() / chances[yes + no].sum())
        assert verdicts[text].text == (f"Yes ({share:.3f})" if share > 0.5 else f"No ({1 - share:.3f})")


@pytest.mark.parametrize("family", ["mamba", "falcon_mamba", "rwkv"])
def test_a_recurrent_models_layers_start_at_its_embeddings(tiny_model, family):
    source, ids, seen = tiny_model(family), [0, 9, 8], []
    model = load_model(source)
    network = model.network
    blocks = network.blocks if family == "rwkv" else network.layers
    for module in (network.embeddings, blocks[0]):
        module.register_forward_hook(lambda _, __, output: seen.append(output[0] if family == "rwkv" else output))
    last = network(torch.tensor([ids])).last_hidden_state
    expected = torch.stack([state.reshape(3, -1)[2] for state in (*seen, last)])
    torch.testing.assert_close(pooled_states(model, [ids], [[[2]]])[:, 0], expected)
    assert inspect_model(source.location, None, "", False).mended == "layers"


def test_longrope_is_padded_only_while_no_text_changes_the_frequencies():
    rope = {"rope_type": "longrope", "short_factor": [1.0] * 4, "long_factor": [9.0] * 4}
    config = tiny_config("phi3")
    config.original_max_position_embeddings = 32
    config.rope_parameters = config.rope_parameters | rope | {"original_max_position_embeddings": 32}
    torch.manual_seed(0)
    model = LoadedModel(transformers.AutoModelForCausalLM.from_config(config).eval(), byte_tokenizer("phi3"))
    prompts = {length: list(range(10, 10 + length)) for length in (50, 20, 12)}
    expected = {
        length: model.network.generate(torch.tensor([ids]), max_new_tokens=6)[0, length:].tolist()
        for length, ids in prompts.items()
    }
    assert dict(greedy.continue_greedily(model, prompts, 6)) == expected
    assert dict(padded.decode(model, prompts, 6, {2}, 3, greedy_scores)) != expected


@pytest.mark.downloads
def test_flan_t5_equals_transformers():
    source = Checkpoint("google/flan-t5-small", dtype="float32")
    model, prompts = load_model(source, "causal"), ["Translate to German: Good morning", "Is snow white?"]
    replies, states = (
        dict(answer_prompts(model, prompts, 6)),
        passes.structure(load_model(source, eager=True))["states"],
    )
    for prompt in prompts:
        ids = model.network.generate(**model.tokenizer(prompt, return_tensors="pt"), max_new_tokens=6)
        assert replies[prompt].text == model.tokenizer.decode(ids[0], skip_special_tokens=True) != ""
    last = model.network.encoder(**model.tokenizer(passes.TEXTS[1], return_tensors="pt")).last_hidden_state
    torch.testing.assert_close(states[-1, 1], last[0, :-1].mean(0))


def test_a_t5_saved_without_its_decoder_is_an_encoder(tiny_model, tmp_path):
    source = tiny_model("t5")
    transformers.T5EncoderModel.from_pretrained(source.location).save_pretrained(tmp_path)
    byte_tokenizer("t5").save_pretrained(tmp_path)
    assert inspect_model(str(tmp_path), None, "", False).kind == "encoder"
    half, both = (load_model(own, eager=True) for own in (Checkpoint(str(tmp_path), dtype="float32"), source))
    torch.testing.assert_close(passes.structure(half), passes.structure(both))


@pytest.fixture
def nllb(tiny_model):
    letters = ["<s>", "<pad>", "</s>", "<unk>", "▁", *"abcdefg"]
    tokenizer = transformers.NllbTokenizer({token: at for at, token in enumerate(letters)}, [])
    return LoadedModel(load_model(tiny_model("m2m_100"), "causal").network, tokenizer)


def test_nllb_is_told_each_texts_language(nllb):
    tokenizer, languages = nllb.tokenizer, ["de", "zh-Hant", "de", "ar"]
    expected = tokenizer.convert_tokens_to_ids(["deu_Latn", "zho_Hant", "deu_Latn", "arb_Arab"])
    texts = ["a", "ab", "abc", "a"]
    encoded = encode(tokenizer, texts, languages=languages)
    assert [(text.ids[0], text.own) for text in encoded] == [
        (first, tuple(range(1, len(text) + 2))) for first, text in zip(expected, texts, strict=True)
    ]
    assert [text.ids for text in align(tokenizer, texts, [[]] * 4, (), languages)] == [
        list(text.ids) for text in encoded
    ]
    rows = pa.table({"text": texts, "language": languages, "start": [0] * 4, "end": [1] * 4})
    assert [sentence.ids[0] for sentence in tokenize_rows(nllb, rows, Notes())] == expected


def test_nllb_answers_each_prompt_as_one_of_its_language(nllb):
    languages = {"abc": "de", "cab": "ja"}
    replies = dict(answer_prompts(nllb, list(languages), 4, languages=languages))
    for prompt, code in [("abc", "deu_Latn"), ("cab", "jpn_Jpan")]:
        nllb.tokenizer.src_lang = code
        ids = nllb.network.generate(**nllb.tokenizer(prompt, return_tensors="pt"), max_new_tokens=4)
        assert replies[prompt].text == nllb.tokenizer.decode(ids[0], skip_special_tokens=True)


def test_nllbs_codes_are_found_and_never_guessed(nllb):
    expected = {"zh": "zho_Hans", "zh-TW": "zho_Hant", "ko": "kor_Hang", "no": "nob_Latn", "fa": "pes_Arab"}
    expected |= {"ms": "zsm_Latn", "iw": "heb_Hebr", "fil": "tgl_Latn", "sr-Latn": "srp_Cyrl", "sw": "swh_Latn"}
    assert source_codes(nllb.tokenizer, list(expected)) == expected
    with pytest.raises(GlottoscopeError, match="no token for br, la"):
        encode(nllb.tokenizer, ["a"] * 3, languages=["la", "en", "br"])
    with pytest.raises(GlottoscopeError, match="needs each text's language"):
        encode(nllb.tokenizer, ["a"])
