"""Files as people save and name them."""

import os

FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mixed endings": lambda text: text.replace("\n", "\r\n", 1).encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "two spaces": lambda text: text.replace("    ", "  ").encode(),
    "latin-1": lambda text: ("# coding: latin-1\n" + text.replace("Daily", "Café")).encode("latin-1"),
    "latin-1 on line 1": lambda text: ("# Café, coding: latin-1\n" + text).encode("latin-1"),
    "no final newline": lambda text: (
        text.replace("    load()\n\n\n", "").replace("\nsales()\n", "\nsales()").encode()
    ),
    "form feed": lambda text: text.replace("\n@dag", "\f\n@dag").encode(),
    "non-ascii": lambda text: text.replace("Daily", "日次 \u2028 😀").encode(),
}
NAMES = ["a b", "café", 'a"b', "a\\b", "a\nb", "a\tb", "[red]x", "\x1b[31mx", os.fsdecode(b"\xff"), "x" * 250]
