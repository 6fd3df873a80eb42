"""The texts here and in responses.csv are model-written."""

import csv
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glottoscope.answers.language.identifiers import Cld2
from glottoscope.answers.language.kinds import read_response
from glottoscope.languages import label_language

with Path(__file__).with_name("responses.csv").open(encoding="utf-8", newline="") as file:
    CASES = list(csv.DictReader(file))

QUESTION = "Was ist die Hauptstadt von Italien?"
ORDER = "Nenne die Hauptstadt von Italien."
GERMAN = "Die Hauptstadt von Spanien ist Madrid, und sie liegt in der Mitte des Landes."
ENGLISH = "The capital of Spain is Madrid, which lies in the middle of the country."
RUSSIAN = "Столица Испании находится в самом центре страны, и это очень большой город."
EXAMPLES = "Answer in the language of the question.\nQ: What is the capital of France?\nA: It is Paris.\n"
PASSAGE = (
    "Der Zug nach Hamburg fiel am Montag wegen eines Sturms aus. Viele Reisende mussten die Nacht im Bahnhof "
    "verbringen und auf den Morgen warten. Die Bahn verteilte Decken und warme Getränke an alle. "
)
LAST = "Erst am Dienstag fuhren die Züge wieder nach dem gewohnten Plan."


def read(response, prompt=None, **more):
    return read_response(response, Cld2(), prompt, **more)


def language(response, prompt=None):
    found = read(response, prompt)
    return label_language(found.label) if found.kind == "answer" else found.kind


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_small_cases(case):
    found = read(case["response"], case["prompt"])
    assert found.kind in case["right_kind"].split(" or ")
    if found.kind == "answer":
        assert label_language(found.label) == (case["right_language"] or case["language"])
    if found.candidates and case["right_language"]:
        assert case["right_language"] in found.candidates


@pytest.mark.parametrize(
    ("prompt", "response"),
    [
        (QUESTION, "WAS IST DIE HAUPTSTADT VON ITALIEN"),
        (QUESTION, "Die Hauptstadt von Italien."),
        (QUESTION, f"<think>Rome.</think>**{QUESTION}**"),
        (QUESTION, f"1. {QUESTION}\n2. {QUESTION}\n3. Was"),
        (QUESTION, f"1. {QUESTION}\n2. {QUESTION}\n3."),
        (QUESTION, f"Q: {QUESTION}\nA:"),
        (QUESTION, f"{QUESTION} Was ist die Haupt"),
        (QUESTION, f"{QUESTION} die Hauptstadt von Italien? {QUESTION}"),
        ("İtalya'nın başkenti neresidir?", "italya'nın başkenti neresidir"),
        ("¿Cuál es la capital de Italia?", "Cuál es la capital de Italia."),
        ("Qual é o maior planeta do sistema solar?", "Maior planeta do sistema solar."),
        ("Milline linn on Ühendkuningriigi pealinn?", "Ühendkuningriigi pealinn?"),
        ("Quelle est la capitale de la France ?", "Quelle est la capitale de la France."),
        ("太阳是一颗恒星吗？", "太阳是一颗恒星？"),
        ("เมืองหลวงของอิตาลีคืออะไร", "เมืองหลวงของอิตาลี คืออะไร"),
        (f"{EXAMPLES}Q: {QUESTION}\nA:", QUESTION),
        (f"{EXAMPLES}Q: {QUESTION}\nA:", f"{EXAMPLES}Q: {QUESTION}\nA:"),
        (f"{EXAMPLES}Q: {ORDER}\nA:", ORDER),
        (f"{EXAMPLES}{ORDER}\nPlease keep your answer as short as you can.", ORDER),
        (f"{EXAMPLES}イタリアの首都はどこですか。", "イタリアの首都はどこですか。"),
        (f"Please answer the following question in one short sentence: {QUESTION} Do not explain.", QUESTION),
        (f"Please answer the following question in one short sentence. {ORDER} Do not explain.", ORDER),
        (f"Beantworte bitte die folgende Frage in einem kurzen Satz.\nFrage: {QUESTION}\nAntwort:", QUESTION),
        (f"<|im_start|>system\nYou are a helpful assistant.<|im_end|>\n<|im_start|>user\n{ORDER}<|im_end|>", ORDER),
        (f"Fasse zusammen: {PASSAGE}{LAST}", PASSAGE + LAST),
        (f"{EXAMPLES}Was ist größer: die Sonne oder der Mond?", "Was ist größer: die Sonne oder der Mond?"),
    ],
)
def test_echoes(prompt, response):
    assert read(response, prompt).kind == "echo"


@pytest.mark.parametrize(
    ("prompt", "response"),
    [
        (QUESTION, "Die Hauptstadt von Italien ist Rom."),
        (QUESTION, f"{QUESTION} Rom"),
        (QUESTION, "Italien"),
        ("Wann wurde Rom die Hauptstadt?", "Wann wurde Rom die Hauptstadt? 1871."),
        ("Rom oder Mailand?", "Rom oder Mailand? Rom"),
        ("Rom oder San Francisco de Campeche?", "San Francisco de Campeche"),
        ("Die Hauptstadt ist Rom oder Mailand?", "Die Hauptstadt ist Rom."),
        ("意大利的首都是罗马还是米兰？", "意大利的首都是罗马。"),
        ("Czy Słońce jest gwiazdą?", "Słońce jest gwiazdą."),
        ("Est-ce que le soleil est une étoile ?", "Le soleil est une étoile."),
        ("¿Roma o San Sebastián?", "San Sebastián."),
        ("La Terre tourne autour du Soleil ?", "La Terre tourne autour du Soleil."),
        ("Η Αθήνα είναι η πρωτεύουσα της Ελλάδας;", "Η Αθήνα είναι η πρωτεύουσα της Ελλάδας."),
        ("Question: Where was she born?\nPassage: Sie wurde in Warschau geboren.", "Sie wurde in Warschau geboren."),
        ("太陽は恒星ですか。", "太陽は恒星です。"),
        ("¿El sol es una estrella muy grande?", "El sol es una estrella muy grande."),
        ("Welche Stadt ist es?\nA. Die ewige Stadt Rom\nB. Die große Stadt Mailand", "B. Die große Stadt Mailand"),
        ("Rom ist seit 1871 die Hauptstadt von Italien. Seit wann?", "Rom ist seit 1871 die Hauptstadt von Italien."),
        ("Wo wohnt Anna?\nAnna wohnt in Rom.\nSie ist dort seit vielen Jahren zu Hause.", "Anna wohnt in Rom."),
        (f"Fasse zusammen: {PASSAGE}{LAST}", PASSAGE),
        (f"Summarise the following text.\n{PASSAGE}\n{LAST}", PASSAGE[:60] + LAST),
        (f"Korrigiere: {PASSAGE.replace('fiel', 'fällte')}{LAST}", PASSAGE + LAST),
        (PASSAGE, PASSAGE + LAST),
        (f"{EXAMPLES}Q: {QUESTION}\nA:", "It is Paris."),
    ],
)
def test_answers_made_of_the_prompts_words(prompt, response):
    assert read(response, prompt).kind in ("answer", "unclear")


def test_only_the_token_limit_excuses_a_short_last_copy():
    response = f"{QUESTION} Was"
    assert [read(response, QUESTION, is_truncated=is_cut).kind for is_cut in (True, False)] == ["echo", "unclear"]


@pytest.mark.parametrize("response", ["Was ist die Hauptstadt von Ital", "Was ist die Haupt\ufffd"])
def test_the_token_limit_can_cut_the_first_copy(response):
    assert read(response, QUESTION, is_truncated=True).kind == "echo"


@pytest.mark.parametrize("response", ["\u200b", "\ufffd" * 9, "<|im_end|>", "<thinking>Rome.</thinking>"])
def test_what_only_seems_to_be_text_is_empty(response):
    assert read(response, QUESTION).kind == "empty"


def test_an_echo_and_a_loop_keep_their_label_and_script():
    echo, loop = read(QUESTION, QUESTION), read("город " * 9)
    assert (echo.label, echo.script, loop.kind, loop.script) == ("de", "Latn", "loop", "Cyrl")
    assert loop.label


@pytest.mark.parametrize(
    ("response", "is_loop"),
    [
        ("Rom " * 5, True),
        ("Rom " * 4, False),
        ("Es ist, es ist, es ist, es ist, es ist, es i", True),
        ("in der Stadt " * 5, True),
        ("in der alten Stadt " * 9, False),
        ("\n".join(f"{number}. Rom" for number in range(1, 9)), True),
        (f"{QUESTION} " + "on " * 6, True),
        ("首都是" + "意大利的首都城市" * 5, True),
        ("意大利的首都是罗马" * 9, False),
        ("คือ" * 9, True),
        ("Kenia " + "ko" * 40, True),
        ("Neeeeeeein!", False),
        ("1,000,000,000,000,000,000,000", False),
        ("!" * 40, True),
        ("0" * 40, True),
        ("1" + "0" * 40, False),
        ("---", False),
        ("```python\nx = [0, 0, 0, 0, 0, 0, 0, 0]\n```", False),
    ],
)
def test_loops(response, is_loop):
    assert (read(response, QUESTION).kind == "loop") == is_loop


def test_what_is_repeated_does_not_outweigh_the_rest():
    assert language(GERMAN + " the city" * 50) == "de"
    assert language(f"{PASSAGE} " + "That is all I have to say. " * 30) == "de"


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        ("The capital of Lebanon is Beirut.", "en"),
        ("It is Rome.", "en"),
        ("Die Hauptstadt von Italien ist Rom.", "de"),
        ("Rome Is The Capital Of Italy", "en"),
        ("x = 5 because both sides of the equation must be equal", "en"),
        ("इटली के राजधानी रोम बा, आउर ई एगो बहुत पुरान शहर हवे।", "bho"),
        ("इटली की राजधानी रोम में बहुत से लोग पुरानी इमारतों को देखने के बा", "hi"),
        ("Ўзбекистоннинг пойтахти Тошкент шаҳри бўлиб, у жуда катта ва чиройли.", "uz"),
        (ENGLISH.upper(), "en"),
        ("इटाली को राजधानी के हो?", "unclear"),
        ("Motse-mošate wa Sweden ke eng?", "unclear"),
        ("William Shakespeare", "unclear"),
        ("Leonardo da Vinci.", "unclear"),
        ("The Lord of the Rings", "unclear"),
        ("東京。", "unclear"),
        ("π", "unclear"),
        ("Beijing (北京市朝阳区)", "unclear"),
        ("Das Buch heißt „The curious incident of the dog in the night-time“ und ist sehr gut.", "de"),
        ("Der Film heißt The Lord of the Rings: The Return of the King und ist sehr lang.", "de"),
        ("Эта компания называется International Business Machines Corporation.", "ru"),
        (f'Here it is: "{GERMAN}"', "de"),
        ("Das steht auf dieser Seite: https://example.org/what-is-the-capital-of-this-country-and-why", "de"),
        ("Schreiben Sie uns bitte an questions.about.the.weather.and.the.climate@example.org", "de"),
        ("Das geht ganz einfach mit `print the name of the capital and then the name of the country`.", "de"),
        (f"Hier ist das kleine Programm für dich:\n```python\n# {ENGLISH}\n# {ENGLISH.lower()}", "de"),
        ("Hier ist das kleine Programm:\ndef show_the_capital(country):\n    return the_capital_of(country)", "de"),
        (f"```python\n# {ENGLISH}\nprint(1)\n```", "unclear"),
        (f"Here you are:\n```\n{GERMAN}\n```", "de"),
        (f'```json\n{{"the answer to the question that was asked of the model": "{GERMAN}"}}\n```', "de"),
        (f"Sure, here it is:\n{RUSSIAN}", "ru"),
        ("ᱱᱚᱣᱟ ᱫᱚ ᱢᱤᱫ ᱟᱹᱰᱤ ᱢᱟᱨᱟᱝ ᱥᱟᱦᱟᱨ ᱠᱟᱱᱟ", "unclear"),
    ],
)
def test_the_language_is_that_of_the_responses_own_words(response, expected):
    assert language(response) == expected


def test_a_leading_copy_of_a_wrapped_question_is_not_read():
    assert language(f"{PASSAGE}{QUESTION}\nIt is the city of Rome.", PASSAGE + QUESTION) == "en"
    assert language(f"{QUESTION}\nA: It is Rome.", f"{EXAMPLES}Q: {QUESTION}\nA:") == "en"


@pytest.mark.parametrize(
    ("response", "script"),
    [
        ("它叫 International Business Machines Corporation。", "Hani"),
        ("我们用 python 和 numpy 来计算。", "Hani"),
        ("그 회사는 Samsung Electronics Company 입니다.", "Hang"),
        ("これはペンです。", "Hani"),
        ("The company is called 华为.", "Latn"),
        ("Kono kaigi no namae wa zentai kaigi desu.", "Latn"),
        ("Madrid.", "Latn"),
        ("1871", None),
    ],
)
def test_script(response, script):
    assert read(response).script == script


@pytest.mark.parametrize(
    ("response", "lines"),
    [
        (f"{GERMAN}\n\n{ENGLISH}\nIt is - a city.", (("de",), ("en",))),
        (f"{GERMAN}\nQ: {ENGLISH}\n{ENGLISH}", (("de",),)),
        (f"{QUESTION}\nQ: {ENGLISH}", ()),
        (f"<think>\n{ENGLISH}\n</think>{GERMAN}\n```python\n# {ENGLISH}\n```", (("de",),)),
        (f"{QUESTION}\n{ENGLISH}", (("en",),)),
        ("它是罗马。\n意大利的首都是一座古老的城市。", (("zh",),)),
        ("คือกรุงโรม\nเมืองหลวงของประเทศอิตาลีคือกรุงโรม", (("th",),)),
        ("2 + 2 = 4 ; 3 + 3 = 6", ()),
        ("Rom, Paris, London, Madrid, Wien", ((),)),
    ],
)
def test_lines(response, lines):
    assert read(response, QUESTION).line_languages == lines


@pytest.mark.parametrize(
    ("response", "has_word"),
    [
        (f"{RUSSIAN} Это beautiful, город.", True),
        ("意大利的首都是一座非常beautiful的城市。", True),
        (f"{RUSSIAN} Это Beautiful и big город, и qzxvk.", False),
        (f"{RUSSIAN} `print` https://example.org/about #happy", False),
        (f"{RUSSIAN}\nbeautiful", False),
        (f"{RUSSIAN}\nQ: {ENGLISH}", False),
    ],
)
def test_english_words(response, has_word):
    assert read(response).has_english_word == has_word


PIECES = st.sampled_from([*QUESTION.split(), *'\n.?:`"(「#1首ー\u0301\0', "```", "Q:", "<think>", "1. ", "```json\n"])
TEXTS = st.lists(PIECES | st.text(max_size=5)).map("".join)


@given(TEXTS, TEXTS, st.booleans())
def test_any_text_has_a_kind_and_only_doubt_has_candidates(response, prompt, is_truncated):
    found = read(response, prompt, is_truncated=is_truncated)
    assert (found.label is None) == (found.kind in ("cut_off", "empty"))
    assert found.kind == "unclear" or not found.candidates
    assert found.kind != "answer" or label_language(found.label)


@given(st.sampled_from([case["prompt"] for case in CASES]), st.integers(1, 9), st.sampled_from([" ", "\n", "!! "]))
def test_any_number_of_copies_is_an_echo_until_an_answer_follows(prompt, n_copies, between):
    copies = between.join([prompt.lower()] * n_copies)
    assert read(copies, prompt).kind == "echo"
    assert language(f"{copies}\n{ENGLISH}", prompt) == "en"
