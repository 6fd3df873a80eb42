"""Digit grouping and decimal signs, by CLDR's rules for each language. Texts come through `spelling.normalise`."""

from functools import cache

import regex

from glottoscope.answers.spelling import NUMBER_SPACE, normalise
from glottoscope.languages import find_language, variant


def ungroup(text: str, code: str) -> str:
    """ "1.000,5" is "1000,5" in German. In English "1.000" stays as it is."""
    return _grouped(code).sub(lambda number: number[0].replace(number["sign"], ""), text)


def translate_numbers(text: str, source: str, target: str) -> str:
    """Numbers written for one language, as the other writes them ungrouped. A decimal point is read in any."""
    decimal = rf"(?<![\d.,])(\d+)[.{_signs(source)[1]}](\d+)(?![.,]?\d)"
    return regex.sub(decimal, rf"\1{_signs(target)[1]}\2", ungroup(text, source))


@cache
def _signs(code: str) -> tuple[str, str]:
    """The grouping sign and the decimal sign. A region counts: Mexico writes 1,000 and Spain 1.000."""
    from babel import localedata, numbers

    language, region = find_language(code), variant(code)[1]
    locale = next((name for name in (f"{language}_{region}", str(language)) if localedata.exists(name)), "root")
    return normalise(numbers.get_group_symbol(locale)), normalise(numbers.get_decimal_symbol(locale))


@cache
def _grouped(code: str) -> regex.Pattern[str]:
    group, decimal = _signs(code)
    # An apostrophe or a no-break space can mean nothing else. Languages with a decimal comma all allow "1 000".
    signs = group + "'" + NUMBER_SPACE + (" " if decimal == "," else "")
    return regex.compile(
        rf"""
        (?<![\d\p{{Latin}}]|\d[.,])
        (?: [1-9]\d{{0,2}} (?P<sign>[{regex.escape(signs)}]) \d{{3}} (?:(?P=sign)\d{{3}})*
          | [1-9]\d? (?P<sign>{"," if group == "," else "(?!)"}) (?:\d\d,)+ \d{{3}}       # India's 1,00,000
        )
        (?!\d|(?=[.,])(?P=sign)\d)
        """,
        regex.VERBOSE,
    )
