"""The figures of the table language_profile: their names, and how they are written."""

from typing import NamedTuple

from glottoscope.report.blocks import Cell
from glottoscope.report.charts.dots import Quantity
from glottoscope.report.wording import cell, two_decimals
from glottoscope.warehouse.rows import Row
from glottoscope.warehouse.wording import count, percent


class ProfileFigure(NamedTuple):
    title: str
    is_share: bool = False
    is_main: bool = False  # shown in the table of languages, and not only in a language's view

    @property
    def heading(self) -> str:
        return f"{self.title} (%)" if self.is_share else self.title


FIGURES = {
    "language_fidelity": ProfileFigure("Language fidelity", True, True),
    "genus_fidelity": ProfileFigure("Genus fidelity", True, True),
    "accuracy": ProfileFigure("Accuracy", True, True),
    "fact_accuracy": ProfileFigure("Facts ranked right", True, True),
    "english_rankc": ProfileFigure("RankC with English"),
    "premium": ProfileFigure("Token premium", is_main=True),
    "unknown_share": ProfileFigure("Characters that the tokenizer lacks", True),
    "information_parity": ProfileFigure("Information parity", is_main=True),
    "bits_per_byte": ProfileFigure("Bits per byte"),
    "mexa_max": ProfileFigure("Alignment, best layer", True, True),
    "mexa_mean": ProfileFigure("Alignment, mean over layers", True),
    "english_retrieval": ProfileFigure("Retrieval with English, best layer", True),
    "english_sentence_cosine": ProfileFigure("Centred cosine with English sentences, median layer"),
    "english_word_cosine": ProfileFigure("Centred cosine with English words, median layer"),
    "probe_accuracy": ProfileFigure("Its own probe, median layer", True),
    "english_probe_accuracy": ProfileFigure("English probe, median layer", True, True),
    "attention_f1": ProfileFigure("F1 of attention trees, median layer", True),
    "hidden_f1": ProfileFigure("F1 of hidden-state trees, median layer", True),
    "syntax_distance": ProfileFigure("Syntax distance from English", is_main=True),
    "phonology_distance": ProfileFigure("Phonology distance from English"),
    "inventory_distance": ProfileFigure("Inventory distance from English"),
    "geography_distance": ProfileFigure("Geography distance from English"),
    "genealogy_distance": ProfileFigure("Genealogy distance from English"),
}


def quantity(column: str) -> Quantity:
    return Quantity(column, FIGURES[column].title, ".1%" if FIGURES[column].is_share else ".2f")


def profile_cell(row: Row, column: str) -> Cell | None:
    figure = cell(row[column], percent if FIGURES[column].is_share else two_decimals)
    n = row.get(f"n_{column}")
    return figure._replace(detail=f"n = {count(n)}") if figure and n else figure
