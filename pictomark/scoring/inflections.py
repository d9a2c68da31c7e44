"""Whether two words are forms of one, by English's endings and its commoner irregular words."""

from functools import lru_cache

_IRREGULAR = """
    be am is are was were been 's 're 'm, have has had 've, do did done, go went gone, man men,
    woman women, child children, person people, foot feet, tooth teeth, mouse mice, goose geese,
    good better best, bad worse worst, far further farther, begin began begun, bend bent,
    bite bit bitten, blow blew blown, break broke broken, bring brought, build built, buy bought,
    catch caught, choose chose chosen, come came, dig dug, draw drew drawn, drink drank drunk,
    drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought,
    find found, fly flew flown, forget forgot forgotten, freeze froze frozen, get got gotten,
    give gave given, grow grew grown, hang hung, hear heard, hide hid hidden, hold held, keep kept,
    kneel knelt, know knew known, lay laid, lead led, lean leant, leave left, lend lent,
    lie lay lain lying, light lit, lose lost, make made, meet met, pay paid, ride rode ridden,
    ring rang rung, rise rose risen, run ran, say said, see saw seen, sell sold, send sent,
    shake shook shaken, shine shone, shoot shot, show shown, sing sang sung, sink sank sunk,
    sit sat, sleep slept, slide slid, speak spoke spoken, spend spent, stand stood,
    steal stole stolen,
    stick stuck, sweep swept, swim swam swum, swing swung, take took taken,
    teach taught, tear tore torn, tell told, think thought, throw threw thrown, tie tying,
    wake woke woken, wear wore worn, win won, write wrote written
"""
_BASES = {form: forms[0] for forms in map(str.split, _IRREGULAR.split(",")) for form in forms[1:]}
_ENDINGS = (
    ("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"), ("ing", ""), ("ing", "e"),
    ("ed", ""), ("ed", "e"), ("ied", "y"), ("er", ""), ("er", "e"), ("ier", "y"), ("est", ""),
    ("est", "e"), ("iest", "y"),
)  # fmt: skip
SHORTEST_STEM = 2


@lru_cache(20_000)
def stems(word: str) -> frozenset[str]:
    """The word, and all that it could be a form of. Two forms of one word share a stem."""
    found = {word, _BASES.get(word, word)}
    for ending, restored in _ENDINGS:
        if word.endswith(ending) and len(stem := word.removesuffix(ending)) >= SHORTEST_STEM:
            found.add(stem + restored)
            if stem[-1] == stem[-2] and ending != "s":
                found.add(stem[:-1])
    return frozenset(found)
