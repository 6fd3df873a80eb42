"""This script makes fineweb2.csv, the documents per language and script in FineWeb-2 (Penedo et al. 2025, ODC-By).

    python -m glottoscope.warehouse.write_fineweb2 fineweb2-language-distribution.csv

That file is in the repository huggingface/fineweb-2, at commit d0defb24f193bb9a5a11b8b14524a03c4858e1b6 (Apache 2.0).
"""

import csv
import sys
from pathlib import Path

from glottoscope.languages import find_language
from glottoscope.warehouse.resource_lookups import FINEWEB2


def documents(distribution: Path) -> dict[str, int]:
    """Returns the training documents that passed the filters, of each subset whose code is a known language's."""
    with distribution.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["split"] == "train"]
    kept = [row for row in rows if not row["subset"].endswith("_removed") and find_language(row["subset"])]
    return dict(sorted((row["subset"], int(row["documents"])) for row in kept))


if __name__ == "__main__":
    lines = [f"{code},{count}\n" for code, count in documents(Path(sys.argv[1])).items()]
    FINEWEB2.write_text("".join(["language,amount\n", *lines]), encoding="utf-8")
