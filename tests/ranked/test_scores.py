"""The scores of ranked choices equal those of a plain loop, and those of lm-evaluation-harness."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc
import pytest
import torch
import transformers
from scipy.stats import binomtest
from tokenizers import Tokenizer, models, processors

from glottoscope.corpora.schemas import RANKED
from glottoscope.models.loading import LoadedModel, load_model
from glottoscope.notes import Notes
from glottoscope.ranked.ranking import rank_choices, scorable_questions
from tests.facts.test_ranking import random_model
from tests.models.tiny import ENCODER_DECODERS, SMOLLM2, byte_tokenizer, plain_encoding
from tests.ranked.test_reading import read

EXAMPLES = [
    ("The capital of France is", ["Ouagadougou", "Parma", "Par", "Paris"]),
    ("Q: Two and two?\nA: ", ["5", "4"]),
    ("Q: Sky?\n\n", ["green", "blue."]),
    ("日本の首都は", ["京都", "東京"]),
    ("", ["Dogs barks.", "Dogs bark."]),
]


def questions_of(examples):
    rows = [
        dict(zip(RANKED.names, ("d", "en", str(at), "en", prompt, choices, len(choices) - 1), strict=True))
        for at, (prompt, choices) in enumerate(examples)
    ]
    return pa.Table.from_pylist(rows, RANKED)


def rank(model, questions, budget=None):
    return pa.concat_tables(rank_choices(model, questions, budget)).to_pydict()


def plain_score(model, prompt, choice):
    whole, prompt = f"{prompt} {choice}" if prompt else choice, prompt.rstrip()
    if model.is_encoder_decoder:
        labels = torch.tensor([model.tokenizer(whole[len(prompt) :], add_special_tokens=False)["input_ids"]])
        loss = model.network(input_ids=torch.tensor([model.tokenizer(prompt)["input_ids"]]), labels=labels).loss
        return -loss.item() * labels.numel()
    context = plain_encoding(model.tokenizer, prompt)["input_ids"]
    scored = plain_encoding(model.tokenizer, whole)["input_ids"][len(context) :]
    found = model.network(input_ids=torch.tensor([context + scored])).logits[0].log_softmax(1)
    return sum(found[at, token].item() for at, token in enumerate(scored, len(context) - 1))


def assert_equals_loop(model, examples=EXAMPLES, budgets=(None, 1, 40)):
    expected = [[plain_score(model, prompt, choice) for choice in choices] for prompt, choices in examples]
    for budget in budgets:
        found = rank(model, questions_of(examples), budget)
        assert found["log_probabilities"] == [pytest.approx(own, abs=3e-4, rel=1e-5) for own in expected]
        assert found["is_correct"] == [own[-1] > max(own[:-1]) for own in expected]


@pytest.mark.parametrize("family", ["llama", "gemma2", "gpt2", "mistral3", *ENCODER_DECODERS])
def test_scores_equal_one_pass_per_choice_at_any_budget(tiny_model, family):
    assert_equals_loop(load_model(tiny_model(family), "causal"))


@pytest.mark.parametrize(("family", "settings"), [("mistral", {"sliding_window": 12}), ("bloom", {})])
def test_models_that_cannot_read_a_trie_get_the_same_scores(family, settings):
    assert_equals_loop(random_model(family, **settings))


@pytest.mark.parametrize("checkpoint", [SMOLLM2])
def test_smollm2_equals_the_loop_and_gets_its_known_accuracy(checkpoint, catalogued, tmp_path):
    model = load_model(checkpoint, "causal")
    assert_equals_loop(model, EXAMPLES[1:], budgets=[None])
    lines = (catalogued / "sib200" / "eng_Latn" / "test.tsv").read_text().splitlines()
    every_second = pa.array([line.split("\t")[0] for line in lines[1::2]])
    rows = read(tmp_path, "sib200", languages=["en"]).rows()
    verdicts = rank(model, rows.filter(pc.is_in(rows["question_id"], every_second)))["is_correct"]
    assert (len(verdicts), round(sum(verdicts) / len(verdicts), 2)) == (102, 0.74)


def test_an_untrained_model_is_not_above_the_best_constant_choice(catalogued, tmp_path):
    rows = read(tmp_path, "sib200", languages=["en"]).rows()
    verdicts = rank(random_model("llama", max_position_embeddings=1024), rows)["is_correct"]
    assert binomtest(sum(verdicts), len(verdicts), 51 / 204, alternative="greater").pvalue > 0.025


def merging_model(ending=""):
    """Its tokenizer joins `a` with a following space, and that with a following `c`."""
    vocabulary = {token: at for at, token in enumerate(["<s>", "<pad>", "</s>", "a", "b", "c", " ", "a ", "a c"])}
    tokenizer = Tokenizer(models.BPE(vocabulary, [("a", " "), ("a ", "c")]))
    tokenizer.post_processor = processors.TemplateProcessing(
        single=f"<s> $A {ending}".strip(), special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    wrapped = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, bos_token="<s>")
    return replace(random_model("llama"), tokenizer=wrapped)


def test_tokens_that_merge_across_the_boundary_are_cut_at_the_prompts_own_count():
    model = merging_model()
    assert_equals_loop(model, [("ba", ["bb", "cb", "b"])])
    # "ba b" is `b`, `a `, `b`. The model reads the prompt's own `b`, `a`, and only the last `b` is scored.
    expected = model.network(input_ids=torch.tensor([[0, 4, 3]])).logits[0, -1].log_softmax(0)[4].item()
    assert rank(model, questions_of([("ba", ["b", "bb"])]))["log_probabilities"][0][0] == pytest.approx(expected)


def test_an_end_token_that_the_tokenizer_adds_is_neither_read_nor_scored():
    questions = questions_of([("ab", ["b", "ca"]), ("", ["ab", "ba"])])
    assert rank(merging_model("</s>"), questions) == rank(merging_model(), questions)


def test_what_cannot_be_scored_is_left_out_and_counted():
    examples = [("b" * 125, ["b", "c"]), ("b" * 125, ["b", "cc"]), ("ba", ["b", "c"])]
    kept = scorable_questions(merging_model(), questions_of(examples), notes := Notes())
    assert kept["question_id"].to_pylist() == ["0"]
    assert notes.left_out == {
        "question longer than the model's context": 1,
        "question with a choice that has no token to score": 1,
    }


def test_choices_with_the_same_tokens_tie_and_are_wrong():
    found = rank(merging_model(), questions_of([("b", ["bx", "by"])]))
    assert (len(set(found["log_probabilities"][0])), found["is_correct"]) == (1, [False])


@pytest.mark.parametrize("family", ["llama", "t5"])
def test_a_prompt_longer_than_a_batch_is_read_once(tiny_model, family):
    model, read_tokens = load_model(tiny_model(family), "causal"), []
    reader = model.network.get_encoder() if model.is_encoder_decoder else model.network
    with reader.register_forward_pre_hook(
        lambda _module, _arguments, inputs: read_tokens.append(inputs["input_ids"].numel()), with_kwargs=True
    ):
        rank(model, questions_of([("word " * 60 + "is", ["one", "two", "three", "four"])]), budget=32)
    assert 300 < sum(read_tokens) < 330


def test_barts_decoder_reads_its_two_start_tokens_and_neither_is_scored():
    sizes = {"d_model": 32, "encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 32, "decoder_ffn_dim": 32}
    network = transformers.BartForConditionalGeneration(transformers.BartConfig(vocab_size=264, init_std=0.5, **sizes))
    model = LoadedModel(network.eval().requires_grad_(False), tokenizer := byte_tokenizer("bert"))
    labels = tokenizer(" no", return_tensors="pt")["input_ids"]
    found = network(**tokenizer("Say", return_tensors="pt"), labels=labels).logits[0].log_softmax(1)
    expected = sum(found[at, labels[0, at]].item() for at in (1, 2, 3))
    scores = rank(model, questions_of([("Say", ["no", "yes"])]))["log_probabilities"]
    assert scores[0][0] == pytest.approx(expected, abs=1e-3)


def test_nllb_reads_and_writes_in_each_questions_own_language(tiny_model):
    letters = ["<s>", "<pad>", "</s>", "<unk>", "▁", *"abc"]
    tokenizer = transformers.NllbTokenizer({token: at for at, token in enumerate(letters)}, [])
    model = LoadedModel(load_model(tiny_model("m2m_100"), "causal").network, tokenizer)
    questions = questions_of([("ab", ["c", "ba"])] * 2).set_column(3, "language", [["de", "ja"]])
    for code, scores in zip(("deu_Latn", "jpn_Jpan"), rank(model, questions)["log_probabilities"], strict=True):
        tokenizer.src_lang = tokenizer.tgt_lang = code
        inputs = tokenizer("ab", text_target=" c", return_tensors="pt")
        found, labels = model.network(**inputs).logits[0].log_softmax(1), inputs["labels"][0]
        assert scores[0] == pytest.approx(
            sum(found[at, labels[at]].item() for at in range(1, len(labels) - 1)), abs=1e-3
        )


@pytest.mark.parametrize("family", ["qwen2", "t5", "merging"])
def test_scores_equal_those_of_lm_evaluation_harness(tiny_model, family):
    pytest.importorskip("lm_eval", reason="it comes with the extra `bench`")
    from lm_eval.models.huggingface import HFLM

    from benchmarks.ranked import harness_scores

    model = merging_model() if family == "merging" else load_model(tiny_model(family), "causal")
    questions = questions_of([("ba", ["bb", "cb"]), ("ba ", ["b", "c"])] if family == "merging" else EXAMPLES[:-1])
    model.tokenizer.pad_token = "<pad>"
    harness = HFLM(model.network, tokenizer=model.tokenizer, add_bos_token=True, max_length=128)
    ours = [score for own in rank(model, questions)["log_probabilities"] for score in own]
    assert ours == pytest.approx(harness_scores(harness, "", questions).tolist(), abs=3e-4, rel=1e-5)
