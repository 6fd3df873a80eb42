"""The words for right and wrong in answer files. The lists are model-written."""

import re
import unicodedata
from functools import lru_cache

from glottoscope.answers.grading.judges import parse_verdict

# Marks and English words; spreadsheets' TRUE and FALSE; yes and no; correct and incorrect.
# Malay's "ya" is left out so that its files stop: its "tak", for no, is the Polish yes.
_RIGHT = """
    y t ✓ ✔ ✅ correct right pass passed
    wahr vrai verdadero vero verdadeiro waar sant sand sann satt tosi prawda pravda igaz doğru истина істина вярно
    αληθες cert adevărat tõene tiesa patiess egiazkoa 真
    sí si sì sim oui ja tak ano áno da да так evet igen kyllä jah ναι 是 はい 예 네 نعم כן हाँ
    richtig korrekt correcto correcta correto corretto juist верно 正确 正確 对 對 正解
"""
_WRONG = """
    n f ✗ ✘ ❌ incorrect wrong fail failed
    falsch faux falso onwaar falskt falsk usann ósatt epätosi fałsz nepravda hamis yanlış ложь хибність невярно
    ψευδες fals väär klaidinga aplams faltsua 假
    não nao non nein nee nej nei nie ne не нет ні hayır nem ei tidak nu όχι 否 いいえ 아니요 아니오 لا לא नहीं
    inkorrekt incorrecto incorrecta incorreto errado sbagliato onjuist fout неверно 错误 錯誤 错 錯 不正解
"""
_LEADING_WORD = re.compile(r"""[\s"'*¡]*([^\s"'*.,;:!。，]+)["'*]*(?:\s*$|[.,;:!。，])""")


def _folded(word: str) -> str:
    return unicodedata.normalize("NFC", word).upper().casefold().replace("\ufe0f", "")


_WORDS = {_folded(word): words is _RIGHT for words in (_RIGHT, _WRONG) for word in words.split()}


@lru_cache(maxsize=4096)
def read_verdict(text: str) -> bool | None:
    """As a judge's reply is read, or a listed word alone or before punctuation: "Sí, pero", but not "Si la"."""
    if (verdict := parse_verdict(text)) is not None:
        return verdict
    found = _LEADING_WORD.match(text)
    is_initial = found and len(found[1]) == 1 and found[1].isascii() and text[found.end() :].strip()  # "N.A."
    return _WORDS.get(_folded(found[1])) if found and not is_initial else None
