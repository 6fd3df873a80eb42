"""The terms of the report. Each is defined in the first block that uses it."""

import re

from glottoscope.report.blocks import Figure, Findings, Panels, Prose, Section, Table, Titled
from glottoscope.warehouse.wording import ALPHA

# The term, a pattern that finds it, and its meaning.
_TERMS = [
    ("Genus", "genus|genera", "A group of plainly related languages, such as Germanic or Romance."),
    ("Family", "family", "A wider group of genera, such as Indo-European."),
    ("Subword", "subwords?|tokenizer", "One of the pieces that a model's tokenizer cuts text into."),
    (
        "Vector",
        "vectors?|layers?",
        "The numbers that stand for a word or sentence inside a model, at one of its layers.",
    ),
    (
        "Partial r",
        "partial r",
        "A correlation, from −1 to 1, after allowing for the subwords and scripts that languages share.",
    ),
    ("Raw r", "raw r", "The same correlation without that allowance. It is high even for random weights."),
    (
        "Surface baseline",
        "surface baseline|tokenizer alone",
        "The raw r that the tokenizer alone gives, with no model. For the partial r, the baseline is 0.",
    ),
    ("q", "q", f"A p-value corrected for the number of tests. Below {ALPHA} counts as significant."),
    ("Interval", "intervals?", "The range in which a figure would likely fall with other questions or languages."),
    (
        "Fidelity",
        "fidelity",
        "The share of responses that are in the language, genus, family or script that was asked for. Responses "
        "that cannot be measured are left out.",
    ),
    ("Accuracy", "accuracy", "The share of scored answers that are correct."),
    (
        "Guessing",
        "guess|guessing",
        "The accuracy of always giving the commonest right answer, or of choosing by lot where the choices vary.",
    ),
    (
        "Ranked questions",
        "ranked questions?",
        "The model writes nothing. Its answer is the choice that it finds likeliest as the prompt's continuation.",
    ),
    (
        "Faithful accuracy",
        "faithful accuracy",
        "The share of scored answers that are correct and not in another language. A bare number is in no language.",
    ),
    (
        "Ranked facts",
        "facts?",
        "Sentences with a gap. A fact is right if the model ranks the true candidate above all the others.",
    ),
    ("Echo", "echo|echoes", "A response that only repeats its prompt. It is neither faithful nor right."),
    ("Identifier", "identifier", "The program that names the language of a response."),
    (
        "Line and word pass rates",
        "pass rates?",
        "The share of responses with no line in another language; and of those, the share with no English word.",
    ),
    ("Token premium", "premium", "The subwords that a language needs for the same sentences, divided by English's."),
    (
        "Information parity",
        "parity",
        "The bits that a model needs to predict an English sentence, divided by those for its translation. "
        "1 is as good as English.",
    ),
    ("Bits per byte", "bits per byte", "How hard a text is to predict. Lower is easier, but it depends on the script."),
    (
        "Alignment",
        "alignment",
        "The share of sentences whose vector is nearest to that of their English translation, and the reverse (MEXA).",
    ),
    ("Retrieval", "retrieval", "The share of words or sentences whose translation is nearest in both directions."),
    (
        "Centred cosine",
        "centred",
        "How alike two vectors are, from −1 to 1, after taking away what all languages have in common.",
    ),
    (
        "Probe",
        "probes?",
        "A classifier that reads a word's part of speech from its vector. It can be tried on another language.",
    ),
    (
        "Induced and gold trees",
        "(attention|hidden-state|induced|gold) trees?",
        "A sentence's structure as read from a model's attention or vectors, and as a treebank gives it. "
        "“Less baseline” takes away the distance between them that random trees would have.",
    ),
    ("Bracket F1", "F1", "How far an induced tree and the gold tree have the same phrases."),
    (
        "Typological distance",
        "typolog\\w+|(syntax|syntactic) distance",
        "How differently two languages are built, in syntax, sounds and so on, by the database URIEL.",
    ),
    (
        "Signal",
        "signals?",
        "A distance between two languages inside a model, from its vectors, probes, trees or facts.",
    ),
    ("RankC", "RankC", "How alike two languages rank the candidates of the same facts, rightly or not. 1 is the same."),
    (
        "Switch-In and Switch-Out",
        "Switch-In|switch scores?",
        "How often a question that is answered rightly in one language is answered rightly in another: of the same "
        "genus (In), or of another (Out).",
    ),
    (
        "Genus lift",
        "lift",
        "How much more often right answers carry over within a genus than between genera, after allowing for each "
        "language's accuracy and each question's difficulty.",
    ),
    ("Threshold", "thresholds?", "The number of correct answers that a language needs to count in the switch scores."),
    ("Prompt code", "codes", "A file's own code for a language, such as zh-TW. A language can have several."),
]


def define_terms(sections: list[Section]) -> None:
    waiting = _TERMS
    for block in (block for section in sections for block in section.blocks if isinstance(block, Titled)):
        text = " ".join(_words(block))
        block.terms = {term: meaning for term, pattern, meaning in waiting if re.search(rf"(?i)\b({pattern})\b", text)}
        waiting = [entry for entry in waiting if entry[0] not in block.terms]


def _words(block: Titled) -> list[str]:
    words = [block.title, block.caption]
    match block:
        case Findings():
            words += [finding.text for finding in block.findings]
        case Prose():
            words += [paragraph for own in block.paragraphs.values() for paragraph in own]
        case Table():
            words += block.columns
        case Panels():
            words += [name for table in block.tables.values() for name in table.columns]
        case Figure():
            words += [*block.specs, *block.selectors]
    return words
