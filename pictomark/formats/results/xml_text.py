"""Anyone's text, made fit for an XML element or attribute."""

import re
from xml.sax.saxutils import escape

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def xml_text(text: str) -> str:
    """A character that XML can't hold, even as a reference, becomes a space."""
    return escape(_NOT_IN_XML.sub(" ", text), {'"': "&quot;", "\r": "&#13;"})
