import errno
from dataclasses import replace
from pathlib import Path

import pytest

from glottoscope.errors import GlottoscopeError
from glottoscope.generation.replies import Reply


class Upper:
    def __init__(self):
        self.asked = []

    def __call__(self, prompts):
        self.asked += prompts
        return ((prompt, Reply(prompt.upper())) for prompt in prompts)


def asked_for(journal, prompts, **settings):
    ask = Upper()
    assert journal.complete(prompts, settings, ask) == {prompt: Reply(prompt.upper()) for prompt in prompts}
    return ask.asked


def test_only_distinct_missing_prompts_are_asked(journal):
    assert asked_for(journal, ["a", "b", "a"]) == ["a", "b"]
    assert asked_for(journal, ["c", "b", "a"]) == ["c"]
    assert journal.complete(["a"], {}, ask=None) == {"a": Reply("A")}


def test_another_model_or_setting_is_asked_again_and_forgets_nothing(journal):
    asked_for(journal, ["a"], limit=1)
    assert asked_for(journal, ["a"], limit=2) == ["a"]
    assert asked_for(replace(journal, identity="other"), ["a"], limit=1) == ["a"]
    assert asked_for(journal, ["a"], limit=1) == []


def test_any_text_comes_back(journal):
    prompts = ["", "\0", "a\nb\r\u2028\x85", '"\\', "\ud83d", "😀"]
    asked_for(journal, prompts)
    assert asked_for(journal, prompts) == []


@pytest.mark.parametrize("debris", [b"", b"\0\0\0", b"\xff"])
def test_a_write_torn_at_any_byte_loses_only_its_own_reply(journal, debris):
    asked_for(journal, ["a"])
    first = journal.path.stat().st_size
    asked_for(journal, ["b"])
    whole = journal.path.read_bytes()
    for end in range(first + 1, len(whole)):
        journal.path.write_bytes(whole[:end] + debris)
        assert asked_for(journal, ["a", "b", "c"]) == ["b", "c"]
        assert asked_for(journal, ["a", "b", "c"]) == []


def test_a_full_disk_is_a_clear_error(journal, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with (
        monkeypatch.context() as patch,
        pytest.raises(GlottoscopeError, match=r"model\.jsonl: No space left"),
    ):
        patch.setattr(Path, "open", full)
        asked_for(journal, ["a"])


def test_asking_again_resumes_and_replaces_nothing_until_it_is_done(journal, tmp_path):
    meanwhile = tmp_path / "forced.jsonl"
    journal.complete(["a", "b"], {}, lambda prompts: ((prompt, Reply("old")) for prompt in prompts))
    with pytest.raises(KeyboardInterrupt), journal.asking_again(meanwhile, False) as fresh:
        assert asked_for(fresh, ["a"]) == ["a"]
        raise KeyboardInterrupt
    assert journal.complete(["a", "b"], {}, ask=None) == {"a": Reply("old"), "b": Reply("old")}
    with journal.asking_again(meanwhile, False) as fresh:
        assert asked_for(fresh, ["a", "b"]) == ["b"]
    assert asked_for(journal, ["a", "b"]) == []


def test_asking_again_voids_the_replies_of_its_own_scope_at_every_length_and_no_others(journal, tmp_path):
    def saying(text):
        return lambda prompts: ((prompt, Reply(text)) for prompt in prompts)

    def texts(journal, length):
        return {prompt: reply.text for prompt, reply in journal.saved("abc", {"length": length}, 0).items()}

    own, twin = replace(journal, scope="own"), replace(journal, scope="twin")
    for length in (1, 2, 3):
        twin.complete("ab", {"length": length}, saying("old"))
        own.complete("abc", {"length": length}, saying("old"))
    with own.asking_again(tmp_path / "forced.jsonl", True) as fresh:
        for prompt, length in ("a", 1), ("b", 1), ("a", 2):
            fresh.complete(prompt, {"length": length}, saying("new"))
    assert [texts(own, length) for length in (1, 2, 3)] == [{"a": "new", "b": "new"}, {"a": "new"}, {}]
    assert all(texts(twin, length) == dict.fromkeys("abc", "old") for length in (1, 2, 3))


def test_a_flipped_bit_costs_its_reply_and_never_changes_it(journal, caplog):
    asked_for(journal, ["a"])
    whole = journal.path.read_bytes()
    for place in range(len(whole)):
        journal.path.write_bytes(whole[:place] + bytes([whole[place] ^ 2]) + whole[place + 1 :])
        caplog.clear()
        assert not asked_for(journal, ["a"]) or f"of {journal.path} is damaged" in caplog.text
