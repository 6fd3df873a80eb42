"""A study of made-up answers whose scores, differences and requirements are known."""

from tests.saved import json_lines, write_files
from tests.studies import write_csv, write_study

N = 20
CODES = ("en", "de", "es", "fr", "it", "nl", "fi", "tr", "ru", "sw", "zh-CN", "zh-TW")
TOPICS = ("sports", "travel", "health")
REQUIRE = [
    {
        "metric": "accuracy",
        "dataset": "quiz",
        "languages": ["swh", "deu"],
        "at_least": 0.7,
        "models": ["plain", "told"],
    },
    {"metric": "accuracy", "dataset": "quiz", "languages": ["zh", "zh-TW", "ja"], "at_least": 0.7, "models": "told"},
    {"metric": "accuracy", "languages": "de", "at_least": 0.2, "at_most": 0.8, "models": "told"},
    {"metric": "accuracy", "dataset": "quiz", "at_least": 0.01, "models": "partial"},
    {"metric": "bits_per_byte", "at_most": 2, "models": "plain"},
    {"metric": "accuracy", "dataset": "sums", "at_least": 0.5, "models": ["short", "long"]},
    {"metric": "accuracy", "dataset": "sums", "languages": ["sr-Latn", "sr-Cyrl"], "at_least": 0.5, "models": "long"},
]


def n_right(model, code):
    """`told` differs from `plain` in Swahili alone."""
    if code == "sw":
        return N if model == "told" else 0
    return {"zh-CN": N, "zh-TW": 2}.get(code, 10)


def _quiz(folder, model, codes=CODES, ids=range(N), spelling=None):
    rows = []
    for code in codes:
        for at in ids:
            gold = TOPICS[0] if at < 12 else TOPICS[1 + at % 2]
            response = gold if at < n_right(model, code) else TOPICS[TOPICS.index(gold) - 1]
            rows.append((at, (spelling or {}).get(code, code), response, gold))
    write_csv(folder / f"{model}.csv", ("id", "language", "response", "answers"), rows)
    return {"path": f"{model}.csv", "dataset": "quiz", "choices": list(TOPICS), "fidelity": False}


def _sums(folder, model, n_cut):
    """In each language, the first `n_cut` responses meet the token limit, and the others are right."""
    replies = {True: ("First, 1900 + 45 = 1945. Then we take", "length"), False: ("Answer: 7", "stop")}
    batch = [
        {
            "custom_id": f"{at}-{code}",
            "response": {"body": {"choices": [dict(zip(("text", "finish_reason"), replies[at < n], strict=True))]}},
        }
        for code, n in n_cut.items()
        for at in range(N)
    ]
    write_files(folder, {f"{model}.jsonl": json_lines(batch)})
    return {"path": f"{model}.jsonl", "dataset": "sums"}


def write_scored_study(folder):
    sums = [(at, code, f"{at}: 3 + 4?", "7") for code in ("en", "de", "sr-Latn", "ko") for at in range(N)]
    write_csv(folder / "sums.csv", ("id", "language", "prompt", "answers"), sums)
    partial = _quiz(folder, "partial", ("sw",), range(5, N), {"sw": "swh"})
    write_study(
        folder,
        models=[
            {"name": "partial", "baseline": "told", "answers": [partial]},
            {"name": "plain", "answers": [_quiz(folder, "plain")]},
            {"name": "told", "baseline": "plain", "answers": [_quiz(folder, "told")]},
            {"name": "short", "answers": [_sums(folder, "short", {"en": 2, "de": 15, "sr-Latn": 3})]},
            {"name": "long", "answers": [_sums(folder, "long", {"en": 0, "de": 0, "sr-Latn": 0})]},
        ],
        data={"questions": "sums.csv"},
        require=REQUIRE,
    )
