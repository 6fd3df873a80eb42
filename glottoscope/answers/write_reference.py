"""Makes reference.csv. Run it after any change to how a response is read, and after an update of an identifier:

    python -m glottoscope.answers.write_reference CORPORA

CORPORA holds flores200/*.devtest (NLLB Team 2022) and multiq/MultiQ.csv (Holtermann et al. 2024).
"""

import argparse
import csv
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from glottoscope.answers.language.identifiers import Cld2
from glottoscope.answers.language.kinds import read_response
from glottoscope.answers.language.reading import prompt_script
from glottoscope.answers.language.reference import PATH, REFERENCE
from glottoscope.answers.language.words import leading_script
from glottoscope.languages import find_language, label_language
from glottoscope.progress import progress

_RARE = 0.01  # of a language's sentences


def reference_texts(corpora: Path) -> dict[tuple[str, str], list[str]]:
    """Returns the distinct sentences of each language and script."""
    by_code = {
        path.stem: path.read_text(encoding="utf-8").splitlines()
        for path in sorted((corpora / "flores200").glob("*.devtest"))
    }
    # FLORES names the written standard where MultiQ says Norwegian.
    by_code["no"] = list(by_code["nob_Latn"])
    with (corpora / "multiq" / "MultiQ.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            by_code.setdefault(row["language"], []).append(row["prompt"])
    texts: dict[tuple[str, str], list[str]] = defaultdict(list)
    for code, sentences in by_code.items():
        script = prompt_script(code) or leading_script(" ".join(sentences))
        texts[str(find_language(code)), str(script)] += sentences
    return {key: list(dict.fromkeys(texts[key])) for key in sorted(texts)}


def outcomes(language: str, script: str, sentences: list[str]) -> list[dict[str, Any]]:
    """Returns rows of REFERENCE. Rare outcomes are pooled as unclear to keep the file small, which raises no recall."""
    identifier = Cld2()
    counts: Counter[tuple[bool, tuple[str, ...]]] = Counter()
    for sentence in sentences:
        response = read_response(sentence, identifier)
        is_answer = response.kind == "answer"
        counts[is_answer, (str(label_language(str(response.label))),) if is_answer else response.candidates] += 1
    pooled: Counter[tuple[bool, tuple[str, ...]]] = Counter()
    for outcome, count in counts.items():
        is_kept = count >= _RARE * len(sentences) or outcome == (True, (language,))
        pooled[outcome if is_kept else (False, ())] += count
    return [
        dict(zip(REFERENCE.names, (language, script, is_answer, list(candidates), count), strict=True))
        for (is_answer, candidates), count in sorted(pooled.items(), key=lambda item: (-item[1], item[0]))
    ]


def write_reference(corpora: Path, path: Path) -> None:
    texts, rows = reference_texts(corpora), []
    with progress("Reading reference text", len(texts), "languages") as bar:
        for (language, script), sentences in texts.items():
            rows += outcomes(language, script, sentences)
            bar.update()
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, REFERENCE.names, lineterminator="\n")
        writer.writeheader()
        for row in rows:
            writer.writerow(
                row | {"is_answer": str(row["is_answer"]).lower(), "candidates": " ".join(row["candidates"])}
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    write_reference(parser.parse_args().corpora, PATH)
