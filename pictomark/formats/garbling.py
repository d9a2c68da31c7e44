"""Whether a text is one that people write in Windows-1252, in which any bytes spell something."""

import re

# The accented letters that can share a word.
_ALPHABETS = [
    set(letters)
    for letters in (
        "àâæçéèêëîïôœùûüÿ", "äöüßé", "áéíñóúüïàèòç", "áâãàçéêíóôõú", "àèéìòù", "åæøé",
        "åäöéšžõü", "áðéíóúýþæö",
    )
]  # fmt: skip
_LETTER = "A-Za-zÀ-ÖØ-öø-ÿŠšŒœŽžŸ"
_SYMBOL = "ƒ†‡\u02c6‰\u02dc¢-¨¬¯±¶\xb8¼-¾¹³"
_ACCENTED_WORD = re.compile(rf"(?<![{_LETTER}])[A-Za-z]*+[À-ÖØ-öø-ÿŠšŒœŽžŸ][{_LETTER}]*")
_MISPLACED = re.compile(
    r"[\x81\x8d\x8f\x90\x9d]|[ÃÂâ][\xa0-¿€]"
    rf"|[{_SYMBOL}](?:[{_LETTER}]{{2}}|[À-ÿ{_SYMBOL}])|[¡À-ÿ][{_SYMBOL}]|[A-Za-z][ƒ‡\u02c6¹³£¥¼¾]"
    rf"|[{_LETTER}][¡¿©®«»§µ•\u201a„][a-zà-ÿ]"
    r"|[a-zß-öø-ÿ][À-ÖØ-ÞŠŒŽŸ]|[À-ÖØ-öø-ÿ]{4}"  # A capital inside a word, or another script.
    r"|[a-z]\u2018(?![a-z])"
    r"|ì[a-z]|[^oOû\W]ù[a-z]|[a-z]þ|\bÐ|\bÈ[a-z]|\bÝ[a-z]|ý[a-z]*ý|[Yy]ý|œ[cćlnw]|\bŒ[clnw]"
)


def is_garbled(text: str) -> bool:
    """Whether it has letters and signs that no Western European language puts together."""
    words = {word.lower() for word in _ACCENTED_WORD.findall(text)}
    accented = ({letter for letter in word if not letter.isascii()} for word in words)
    return bool(_MISPLACED.search(text)) or not all(
        any(letters <= alphabet for alphabet in _ALPHABETS) for letters in accented
    )
