"""Words that claim nothing about the picture, however little it shows of them."""

import re
from collections.abc import Iterator, Sequence

from pictomark.scoring.word_lists import DETERMINERS, NAMES, names_nothing

Spans = Sequence[tuple[int, int]]

# The patterns read a sentence's words, parted by a comma where it has any pause and else a space.
_OPENER = r"but|because|and|so|while|although|when"
_NOUN_WORD = rf"""(?!(?:{_OPENER}|is|are|was|were|has|have|an?|the|his|her|it|s?he|they|there|or|nor
    |in|on|at|to|with|\w{{3,}}ing)\b)[^ ,]+"""
_NOUN_PHRASE = rf"(?:(?:an?|the|his|her|their|any)\ )?{_NOUN_WORD}(?:\ {_NOUN_WORD}){{,2}}"
# A thing that is absent, a name, or a comparison.
_THING = re.compile(
    rf"""\b(?:
      no | without | neither | instead\ of | (?<!more\ )than | named | name\ is | is\ called
    | (?:wait|look|search|ask)\w*\ for | as\ \w+\ as
    | (?<!look\ )(?<!looks\ )(?<!seem\ )(?<!seems\ )(?<!i\ )like(?=\ (?:an?|the)\ )
    )\ (?P<scope>{_NOUN_PHRASE}(?:(?:,{_NOUN_PHRASE})*[ ,]n?or\ {_NOUN_PHRASE})?)""",
    re.VERBOSE,
)
# The rest of a clause that is denied, imagined, or about the writer.
_CLAUSE = re.compile(
    rf"""\b(?:
      not(?!\ only) | never | nobody | no\ one | cannot
    | \w+n't | (?:do|does|did|is|are|was|ca|wo)nt
    | as\ if | as\ though | think\w*\ (?:of|about) | reminds?\ me
    | (?:want|wish|dream|pretend|remember)(?:s|es|ed|ing)? | (?:hop|imagin)(?:e|es|ed|ing)
    | (?:my|our)(?!\ (?:opinion|view|picture|photo|image|left|right)\b)
    | (?:i|we)(?!(?:\ [^ ,]+){{,2}}\ (?:see|saw|look|think|believe|guess|suppose|sure|feel
        |find|found|notice|observe|say))
    )\ (?P<scope>(?!(?:{_OPENER})\b)[^ ,]+(?:\ (?!(?:{_OPENER})\b)[^ ,]+)*)""",
    re.VERBOSE,
)
# What someone in the picture says or thinks. The writer's own "I think" is still a claim.
_REPORTS = r"""(?:says|said|thinks|thought|tells|told|asks|asked|wonder(?:s|ed)|shouted|whispered
    |replie[sd]|believe[sd]|knew|promise[sd]|decide[sd]
    |(?:say|think|wonder)ing(?=[ ,](?:that|if)\b))"""
_REPORTED = re.compile(
    rf"""(?<!picture)(?<!photo)(?<!image)(?<!\ it)(?<!\ i)
    \ (?:{_REPORTS}|(?:s?he|they)\ (?:say|think))
    [ ,](?P<scope>(?!(?:{_OPENER})\b)[^ ,]+(?:\ (?!(?:{_OPENER})\b)[^ ,]+)*)""",
    re.VERBOSE,
)
_REPORTED_FIRST = re.compile(
    rf"^(?P<scope>.*),(?:(?:\w+\ ){{1,2}}{_REPORTS}|{_REPORTS}(?:\ \w+){{1,2}})$", re.VERBOSE
)
_CUES = _THING, _CLAUSE, _REPORTED, _REPORTED_FIRST
_PAUSE = re.compile(r"[,;:()\u2013\u2014]")


def exempt_places(text: str, words: Sequence[str], spans: Spans) -> set[int]:
    if names_nothing(words):
        return set(range(len(words)))
    line, starts = "", []
    for at, word in enumerate(words):
        line += "," if at and _PAUSE.search(text, spans[at - 1][1], spans[at][0]) else " "
        starts.append(len(line))
        line += word
    scopes = [found.span("scope") for cues in _CUES for found in cues.finditer(line)]
    in_scope = {at for at, start in enumerate(starts) for a, b in scopes if a <= start < b}
    return in_scope.union(_names(text, words, spans))


def _names(text: str, words: Sequence[str], spans: Spans) -> Iterator[int]:
    """Some learners capitalise every noun, or every word, so "a big Cat" is still a cat."""
    capitals = [text[start:end].istitle() for start, end in spans]
    little = [capitals[at] for at, word in enumerate(words) if at and len(word) <= 3]
    headline = bool(little) and all(little) and sum(capitals) >= len(words) - 1
    titled = [
        capital and at > 0 and not headline and not word.endswith("ing")
        for at, (word, capital) in enumerate(zip(words, capitals, strict=True))
    ]
    for at, word in enumerate(words):
        determiners = DETERMINERS.intersection(words[max(at - 2, 0) : at])
        in_longer_name = titled[at] and sum(titled[at - 1 : at + 2]) > 1  # "the Red Sea"
        bare = determiners <= {"the"} if in_longer_name else not determiners
        if bare and (titled[at] or word in NAMES):
            yield at
