"""Model-written lists: words that rule each other out, and words that no picture contradicts."""

_COUNTS = "two three four five six"
# In a group, each word rules out the others, except those joined to it by a slash.
_GROUPS = f"""
    red blue green yellow black white brown pink purple orange gray/grey
    {_COUNTS}
    man/guy/boy/gentleman woman/lady/girl
    men/guys/boys women/ladies/girls
    father/dad mother/mom
    dog/puppy cat/kitten horse/pony cow sheep bird/duck/chicken rabbit elephant bear monkey pig
    dogs cats horses cows birds elephants giraffes
    sitting standing/walking running lying/sleeping jumping swimming flying
    sits stands/walks runs lies/sleeps jumps swims
    sit stand/walk run sleep jump swim
    eating drinking reading writing singing dancing cooking crying painting fishing climbing
    eats drinks reads writes sings dances cooks cries
    smiling/laughing crying
    happy sad/angry
    small/little/tiny big/large/huge
    young old/elderly
    long short
    car/truck bus train bike/bicycle motorcycle boat plane/airplane horse skateboard
    grass snow sand water road/street
    beach forest kitchen street mountain office bedroom bathroom park
    ball stick book phone bottle umbrella camera bag cup box flower
    hat/cap helmet scarf shirt/jacket dress
    pizza cake sandwich apple banana soup salad
    coffee/tea milk wine beer juice
    guitar piano violin drums trumpet
    soccer/football basketball tennis baseball golf hockey volleyball
    table/desk bed chair sofa/couch sink stove shelf
    wooden metal glass stone plastic
    day night
"""
CONTRASTS: dict[str, list[str]] = {}
for _group in map(str.split, _GROUPS.strip().splitlines()):
    for _alike in _group:
        for _word in _alike.split("/"):
            _others = "/".join(each for each in _group if each != _alike)
            CONTRASTS.setdefault(_word, []).extend(_others.split("/"))

NUMBERS = frozenset(f"{_COUNTS} seven eight nine ten".split())
_CLOSED_CLASSES = """
    a an the this that these those some any each every all both another such no not i me my we us
    our you your he him his she her hers it its they them their there here who which what where
    when why how whose himself herself itself themselves someone somebody something anything
    everything everyone everybody nothing is are was were am be been being do does did have has had
    cannot could will would may might must should of in on at to for from with without by about as
    into onto over under near behind beside between through across along around against above below
    up down out off during after before while toward towards and or but so because if than then
    also too very really quite just only more most much many few lot lots one now maybe perhaps
    probably think guess seem seems
"""
SAYS_NOTHING = frozenset(_CLOSED_CLASSES.split())
