"""Helpers for text: hashing it, and keeping what bots and their authors wrote as text wherever it is shown."""

import hashlib
import re


def hash_of(text: str) -> str:
    """Return the SHA-256 hash of some text, in hexadecimal."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def is_printable(text: str) -> bool:
    """Return whether text is printable. Unlike `str.isprintable`, this allows the joiners of some scripts and emoji."""
    return text.replace("\u200c", "").replace("\u200d", "").isprintable()


def for_terminal(text: str) -> str:
    """Return text with its control characters escaped, since they could move the cursor or retitle the window."""
    return "".join(
        letter if is_printable(letter) or letter in "\n\t" else letter.encode("unicode_escape").decode()
        for letter in text
    )


def for_spreadsheet(text: str) -> str:
    """Return text that a spreadsheet will not run as a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def for_markdown(text: str) -> str:
    """Return text with all that Markdown would act on escaped."""
    return re.sub(r"([\\`*_\[\]<>|&~$@#]|:(?! ))", r"\\\1", for_terminal(text))
