import json
import shutil
import sys
from base64 import b64encode

import pytest
import torch
import transformers
from safetensors.torch import save_file
from tokenizers import Regex, Tokenizer, models, pre_tokenizers

from glottoscope import GlottoscopeError, load_study
from glottoscope.conditions import PLAIN
from glottoscope.generation.local.generator import check_conditions
from glottoscope.models.checkpoint import Files
from glottoscope.models.loading import load_model, load_outline
from glottoscope.models.mistral import TEKKEN_PATTERN
from glottoscope.workspace import pins
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.pin_files import write_pin
from tests.models.tiny import CHAT_TEMPLATE, SMOLLM2, byte_tokenizer
from tests.studies import write_study

LLAMA_PATTERN = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+"
)


@pytest.fixture
def workspace(tmp_path):
    return Workspace.at(tmp_path / "results").create()


@pytest.fixture
def pin(tmp_path, workspace):
    def of(hub, **keys):
        study = load_study(write_study(tmp_path, models=[{"name": "m", "hub": hub, **keys}], data={"words": "starter"}))
        return pins.pin_model(study.models[0], study, workspace)

    return of


@pytest.fixture
def copy(tiny_model, tmp_path):
    def to(name, family, **changes):
        folder = shutil.copytree(tiny_model(family).location, tmp_path / name)
        (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | changes))
        return folder

    return to


def write_adapter(folder, base, **settings):
    folder.mkdir(parents=True, exist_ok=True)
    settings = {"peft_type": "LORA", "base_model_name_or_path": base} | settings
    (folder / "adapter_config.json").write_text(json.dumps(settings))


def test_an_adapter_is_known_by_its_files_its_base_and_the_tokenizer(pin, copy, tmp_path):
    base, tokenizer = copy("run/base", "llama"), tmp_path / "tokenizer"
    write_adapter(tmp_path / "run/out/lora", "base")
    byte_tokenizer("llama").save_pretrained(tokenizer)
    first = pin("run/out/lora", tokenizer="tokenizer")
    assert (first.checkpoint.location, first.checkpoint.tokenizer) == (str(base), Files(str(tokenizer)))
    assert first.identity["base"] == {"hub": None, "revision": pin("run/base").facts.revision}
    assert first.facts.kind == "decoder"
    identities = [first.identity, pin("run/out/lora").identity]
    for folder in (base, tokenizer, tmp_path / "run/out/lora"):
        (folder / "added_tokens.json").write_text("{}")
        identities.append(pin("run/out/lora", tokenizer="tokenizer").identity)
    assert len(set(map(str, identities))) == 5
    write_adapter(tmp_path / "classifier", str(base), task_type="SEQ_CLS")
    assert pin("classifier").facts.kind == "encoder"


@pytest.mark.parametrize(
    ("base", "settings", "message"),
    [
        (None, {}, "names no base"),
        ("./gone", {}, "base_model_name_or_path.*gone is not a folder"),
        ("./lora", {}, "is an adapter itself"),
        ("./base", {"peft_type": "PREFIX_TUNING", "num_virtual_tokens": 4}, "adds tokens"),
        ("./base", {"alora_invocation_tokens": [5]}, "adds tokens"),
    ],
)
def test_an_adapter_that_cannot_be_measured_says_why(pin, tmp_path, base, settings, message):
    write_adapter(tmp_path / "lora", base, **settings)
    with pytest.raises(GlottoscopeError, match=message):
        pin("./lora")


def test_an_adapter_its_base_and_a_tokenizer_on_the_hub_stay_at_their_commits(pin, copy, tmp_path, monkeypatch):
    """A cache of the hub's layout stands in for it."""
    commits = {"base": "a" * 40, "lora": "b" * 40, "words": "c" * 40}
    snapshots = {name: f"cache/models--own--{name}/snapshots/{commit}" for name, commit in commits.items()}
    copy(snapshots["base"], "llama")
    write_adapter(tmp_path / snapshots["lora"], "own/base")
    byte_tokenizer("llama").save_pretrained(tmp_path / snapshots["words"])
    for name, commit in commits.items():
        (tmp_path / f"cache/models--own--{name}/refs").mkdir()
        (tmp_path / f"cache/models--own--{name}/refs/main").write_text(commit)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    first = pin("own/lora", tokenizer="own/words")
    assert first.identity == {
        "hub": "own/lora",
        "revision": commits["lora"],
        "trust_remote_code": False,
        "base": {"hub": "own/base", "revision": commits["base"]},
        "tokenizer": {"hub": "own/words", "revision": commits["words"]},
    }
    monkeypatch.setattr(pins, "resolve_commit", lambda *_: "a later commit")
    assert pin("own/lora", tokenizer="own/words") == first


@pytest.mark.downloads
def test_a_pin_that_lacks_facts_keeps_its_commit_and_learns_them_again(pin, workspace, monkeypatch):
    first = pin(SMOLLM2.location)
    assert first.identity == {"hub": SMOLLM2.location, "revision": first.facts.revision, "trust_remote_code": False}
    monkeypatch.setattr(pins, "resolve_commit", lambda *_: "a later commit")
    [path] = (workspace.root / "pins").iterdir()
    write_pin(workspace, path.stem, {"revision": first.facts.revision, "kind": "encoder"})
    assert pin(SMOLLM2.location) == first


def test_a_quantised_checkpoint_claims_its_real_size_or_names_its_library(pin, copy, monkeypatch):
    folder = copy("m", "llama", quantization_config={"quant_method": "awq", "bits": 4})
    save_file({"packed": torch.zeros(1000, dtype=torch.int32)}, folder / "model.safetensors")
    own = pin("m")
    for attempt in (own.loaded_bytes, lambda: load_model(own.checkpoint)):
        with pytest.raises(GlottoscopeError, match=r"\A[^\n]*quantised with awq[^\n]*pip install gptqmodel[^\n]*\Z"):
            attempt()
    untrained = pin("m", untrained=True)
    assert untrained.loaded_bytes() == 2 * load_model(untrained.checkpoint, "causal").network.num_parameters()
    monkeypatch.setattr("transformers.quantizers.quantizer_awq.is_gptqmodel_available", lambda: True)
    assert own.loaded_bytes() == own.facts.stored_bytes == (folder / "model.safetensors").stat().st_size


@pytest.mark.skipif(torch.cuda.is_available(), reason="a GPU may keep FP8 as it is")
def test_a_checkpoint_that_is_unpacked_here_claims_its_full_size(pin, copy):
    copy("m", "llama", quantization_config={"quant_method": "fp8"})
    assert pin("m").loaded_bytes() == 2 * pin("m").facts.n_parameters != pin("m").facts.stored_bytes


def test_an_unknown_quantisation_is_not_skipped(pin, copy):
    copy("m", "llama", quantization_config={"quant_method": "exl9"})
    with pytest.raises(GlottoscopeError, match="quantised with exl9"):
        load_model(pin("m").checkpoint)


@pytest.mark.parametrize(
    ("specials", "pattern", "is_mended", "pieces"),
    [
        (["[INST]", "[/INST]"], LLAMA_PATTERN, True, 3),
        (["[INST]", "[/INST]"], TEKKEN_PATTERN, False, 3),
        (["<other>"], LLAMA_PATTERN, False, 4),
    ],
    ids=["Tekken, converted wrongly", "Tekken", "another vocabulary"],
)
def test_tekken_gets_its_own_pattern_and_then_another_identity(pin, copy, specials, pattern, is_mended, pieces):
    tokens = ["<unk>", "<s>", "</s>", *specials, *sorted(pre_tokenizers.ByteLevel.alphabet())]
    backend = Tokenizer(models.BPE({token: at for at, token in enumerate(tokens)}, []))
    backend.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.Split(Regex(pattern), "isolated"), pre_tokenizers.ByteLevel(False, use_regex=False)]
    )
    transformers.PreTrainedTokenizerFast(tokenizer_object=backend, bos_token="<s>").save_pretrained(
        copy("m", "mistral")
    )
    own = pin("m")
    # Tekken keeps a word with its vowel signs, and each digit alone.
    assert (
        len(load_outline(own.checkpoint).tokenizer.backend_tokenizer.pre_tokenizer.pre_tokenize_str("किताब12"))
        == pieces
    )
    assert ("mended" in own.identity) == is_mended


def test_mistrals_own_file_alone_gives_a_start_token_and_never_a_bare_prompt(pin, copy, monkeypatch):
    folder = copy("m", "mistral")
    for path in (*folder.glob("tokenizer*"), folder / "chat_template.jinja"):
        path.unlink()
    specials = ["<unk>", "<s>", "</s>", "[INST]", "[/INST]"]
    tekken = {
        "config": {"pattern": TEKKEN_PATTERN},
        "special_tokens": [{"rank": at, "token_str": token} for at, token in enumerate(specials)],
        "vocab": [{"token_bytes": b64encode(bytes([byte])).decode()} for byte in range(256)],
    }
    (folder / "tekken.json").write_text(json.dumps(tekken))
    own = pin("m")
    assert load_outline(own.checkpoint).tokenizer.encode("Hi") == [1, 5 + ord("H"), 5 + ord("i")]
    assert own.identity["mended"] == "tokens"
    monkeypatch.setitem(sys.modules, "mistral_common.integrations.chat_templates.chat_templates", None)
    with pytest.raises(GlottoscopeError, match="pip install -U mistral-common"):
        check_conditions(own.checkpoint, PLAIN)


def test_a_chat_template_kept_with_the_image_processor_is_found(pin, copy):
    folder = copy("m", "mistral3")
    (folder / "chat_template.jinja").unlink()
    (folder / "chat_template.json").write_text(json.dumps({"chat_template": CHAT_TEMPLATE}))
    assert load_outline(pin("m").checkpoint).tokenizer.chat_template == CHAT_TEMPLATE
