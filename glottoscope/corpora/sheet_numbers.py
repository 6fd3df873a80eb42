"""A spreadsheet's numbers as their format shows them: 1067 as `01067`, and 3.5 as `3.50`."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal

_DECORATION = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].')  # quoted text, colours and currencies, escapes, padding
_DIGITS = re.compile(r"(?P<whole>[#0]*(?:,[#0]+)*)(?:\.(?P<least>0*)(?P<more>#*))?")
_CODE = re.compile("0+([- ]0+)+")  # a postcode's or a telephone number's groups of digits


class Shown(str):
    """This is a number as the sheet shows it, which may be rounded."""

    number: float


def shown_number(number: float, number_format: str) -> Shown | None:
    """Returns the digits that are shown, with any percent sign, but without a currency, a unit or grouping.

    It returns None if the format sets no digits, as General, fractions and scientific notation do.
    """
    section = _DECORATION.sub("", re.sub(r'\\([- ])|"([- ])"', r"\1\2", number_format)).split(";")[0].strip()
    if _CODE.fullmatch(section) and number == int(number) and 0 <= number < 10 ** section.count("0"):
        digits = iter(str(int(number)).zfill(section.count("0")))
        text = re.sub("0", lambda _: next(digits), section)
    elif (parts := _DIGITS.fullmatch(re.sub(r"[-+()%$€£¥ ]", "", section))) and parts[0]:
        is_share = "%" in section
        text = _digits(Decimal(f"{number * (100 if is_share else 1):.15g}"), parts) + "%" * is_share
    else:
        return None
    shown = Shown(text)
    shown.number = number
    return shown


def _digits(value: Decimal, parts: re.Match[str]) -> str:
    least, more = len(parts["least"] or ""), len(parts["more"] or "")
    rounded = value.quantize(Decimal(1).scaleb(-least - more), context=Context(1000, ROUND_HALF_UP))
    whole, _, decimals = f"{rounded.copy_abs():f}".partition(".")
    decimals = decimals.rstrip("0").ljust(least, "0")
    return "-" * (rounded < 0) + whole.zfill(parts["whole"].count("0")) + f".{decimals}" * bool(decimals)
