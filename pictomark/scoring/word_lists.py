"""Which words say something about a picture, and which could be said of any."""

import re
from collections.abc import Iterable, Sequence


def _listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


FUNCTION_WORDS = _listed("""
    a an the this that these those some any each every all both other another such no not i me my we
    us our you your he him his she her it its they them their there here who which what where when
    why how whose himself herself itself themselves someone somebody something anything everything
    everyone everybody nothing is are was were am be been being 's 're 'm 've 'll 'd do does did
    don't doesn't didn't isn't aren't wasn't can't cannot has have had can could will would may
    might must should of in on at to for from with without by about as into onto over under near
    behind beside between through across along around against above below up down out off inside
    outside during after before while toward towards and or but so because if than then also too
    very really quite just only more most much many several few lot lots one two three four five
""")
PICTURE_TALK = _listed("""
    picture pictures photo photos photograph image images scene drawing illustration see seen sees
    show shows showing shown depicts represents look looks looking seem seems appear appears notice
    describe describing description talk tell say write think believe guess feel feels feeling like
    love enjoy know sure maybe perhaps probably clearly certainly definitely opinion conclusion
    conclude sum summary overall general generally first firstly second secondly finally moreover
    furthermore however addition additionally therefore well personally foreground background left
    right middle center centre side top bottom corner front back thing things object objects detail
    details element elements aspect aspects item items part parts activity activities action
    situation place moment time day event events happen happens happening going doing taken people
    person various different interesting beautiful nice good great wonderful amazing lovely
    important clear typical special main whole color colors colour colours colorful colourful bright
    atmosphere mood message meaning meaningful idea ideas information impression attention story
    make makes give gives gave conveys captures reminds full kind way ways thank thanks reading
    glance given provided attractive vivid positive happy life daily fascinating remarkable striking
    impressive unique stunning captivating numerous variety composition perspective viewer viewers
    photographer artist captured capture evokes emotion emotions strong presents illustrates
    portrays contains includes features observe noticed setting context visual truly
""")
# What memorised templates are made of, besides. It says nothing of what is in a picture.
EMPTY_PRAISE = _listed("""
    vividly beautifully perfectly carefully closely closer upon inspection examination analysis
    analysing analyzing analyse analyze consideration considering taking presented organised
    organized informative key significant significance essential indispensable crucial notable
    noteworthy prominent focus subject theme topic example instance exception presence adds depth
    speaks volumes leaves lasting words thousand worth tells every somewhere sometime anyone
    society contemporary modern world human condition quality job excellent fantastic impressed
    feelings memories childhood experience thought thoughts provoking interest related regarding
    concerning mention mentioned depicted displayed displays highlights reflects represented
    illustrated seeing viewing understand learn plenty number whose itself
""")
# Enough to know a clause that has no articles, as in "Little boy play red ball".
SUBJECTS = _listed("""
    man men woman women boy girl child children kid baby person people lady guy student teacher
    mother father mom dad family friend couple doctor player worker chef driver dog cat bird horse
    puppy
""")
VERBS = _listed("""
    play eat drink run walk jump ride drive read write draw paint cook wash clean cut hold carry
    throw catch kick hit sit stand sleep swim dance sing talk speak watch look listen wear make take
    give buy sell open close push pull climb fly fall cry laugh smile work study teach help feed
    wait go come like love want have get use put fix brush chase bark try enjoy hug kiss wave
    deliver ate ran sat rode made took went
""")
DETERMINERS = _listed("a an the this that his her their its some two three four")
# First names and titles that are also among the commoner words of captions.
NAMES = _listed("""
    mr mrs ms miss dr sir tom tim jim john johnny jack jane joe bob bobby bill billy ben sam max
    mike michael peter paul mary mark nick frank harry henry james george david dan jerry alex andy
    anna ann amy emma lucy lily rose daisy ivy holly grace hope joy april may june ray rob pat sue
    don ken lee kim chris charlie sandy teddy mickey jordan russell victoria carol robin
""")
_GENERIC = FUNCTION_WORDS | PICTURE_TALK
_DEED = re.compile(
    r"\b(?:two|three|four|five)\b|\bs?he (?!(?:is |'s )?doing)"
    r"|\b(?:they|person|people|someone|somebody) (?:is |are |'re )?(?!doing)\w+ing\b"
)
_OPINION = re.compile(
    r"\b(?:i|we) (?:\w+ |'d |don't )?(?:like|love|enjoy|prefer|wish|hope|feel|want)\b"
    r"|\b(?:reminds?|makes?|made) me\b|\bmy (?:opinion|favou?rite)\b"
)


def specific_words(words: Iterable[str]) -> list[str]:
    return [word for word in words if word not in _GENERIC]


def names_nothing(words: Sequence[str]) -> bool:
    """Ordinary words can still tell a number or a deed, as in "She is reading a story"."""
    return _GENERIC.issuperset(words) and not _DEED.search(" ".join(words))


def is_aside(words: Sequence[str]) -> bool:
    """Framing or opinion, which an honest answer may hold without it being about the picture."""
    return names_nothing(words) or bool(_OPINION.search(" ".join(words)))
