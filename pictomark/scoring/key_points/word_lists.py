"""Model-written lists of the words that earn nothing, and of those that do what a question asks."""

from pictomark.scoring.word_lists import FUNCTION_WORDS, PICTURE_TALK


def _phrases(listed: str) -> tuple[str, ...]:
    return tuple(phrase.replace("_", " ") for phrase in listed.split())


_SEEN = frozenset({"people", "person", "reading", "drawing", "talk", "write"})
# They are true of nearly any picture.
VAGUE = (FUNCTION_WORDS | PICTURE_TALK) - _SEEN | frozenset(
    _phrases("""
    do go get getting got have having take taking use using used try trying wear wearing making
    showing seeing come coming put putting want wants need start begin keep let seem find become
    saying said giving enjoying featuring containing including facing appearing attempting
    preparing group area air midair view close closeup shot type kinds sort piece set setting pair
    couple bunch row edge end surface space spot location position direction distance body figure
    next nearby same own new old young little small big large huge tiny long short high low great
    full empty open away together alone ready able real pretty cute fun well male female adult
    individual human stuff item object camera clothes clothing outfit attire gear equipment
    structure outdoors outdoor indoors indoor home world number half third size shape style colored
    coloured six seven eight nine ten yes asian african american indian caucasian hispanic oriental
    ethnic native tribal
""")
)

COLOURS = _phrases("""
    red orange yellow green blue purple violet pink brown black white grey gray beige tan gold
    silver cream blond blonde ginger
""")
COUNTS = _phrases("""
    none one two three four five six seven eight nine ten eleven twelve 0 1 2 3 4 5 6 7 8 9 10 11 12
""")
PREFERENCE = _phrases("""
    prefer preference rather favourite favorite choose choice pick opt i_like i_love i_enjoy
    i_would i_'d i_want for_me appeals
""")
OPINION = _phrases("""
    i_think i_believe i_feel i_guess i_suppose i_agree i_find opinion my_view personally to_me
    maybe perhaps probably seems might must
""")
REASON = _phrases("""
    because since so reason why therefore due thanks_to in_order as_it as_they as_i as_he as_she
    for_fun want_to need_to makes_me lets_me probably perhaps maybe must
""")
FEELINGS = _phrases("""
    feel happy glad sad angry afraid scared frightened excited bored tired proud nervous worried
    calm relaxed relaxing lonely surprised upset enjoy fun joy pleased cheerful anxious stressed
    content peaceful confident concentrated focused delighted unhappy exhausted mood
""")
COMPARISON = _phrases("""
    both while whereas but however unlike than contrast compared_to compared_with
    in_comparison similar similarly same common
    different difference other_hand the_other more less most least higher highest lower
    lowest larger largest smaller smallest bigger biggest greater greatest fewer twice followed_by
""")
PREDICTION = _phrases("will 'll going_to next then might may probably perhaps maybe later")
OVERVIEW = _phrases("""
    overall in_general generally in_summary to_summarise to_summarize sum_up conclusion conclude
    in_brief in_short the_whole glance is_clear clearly evident obvious apparent noticeable
    stands_out be_seen all_in_all
""")
CHANGE = _phrases("""
    increase decrease rise fall drop decline grow growth climb peak fluctuate remain stable steady
    constant plummet plunge soar surge dip upward downward double triple reduce jump go_up go_down
    level_off unchanged
""")
ORDER = _phrases("""
    first firstly second secondly third then next after afterwards before once finally lastly last
    subsequently begin start end following stage step
""")
PLACES = _phrases("""
    north south east west northern southern eastern western centre center middle left right corner
    next_to near opposite replace convert remove build demolish add extend
""")
# The frame of any question or essay about a chart, which says nothing of this one.
CHART_TALK = frozenset(
    _phrases("""
    chart graph diagram table bar pie line map plan flow figure illustrate show depict give provide
    compare comparison explain summarise summarize summary select report main feature relevant write
    word least university lecturer information data number amount percentage percent per cent
    proportion rate total average thousand million billion year period process stage step category
    type change spend minute task source unit key
""")
)
MONTHS = frozenset(
    _phrases("""
    jan feb mar apr may jun jul aug sep sept oct nov dec january february march april june july
    august september october november december
""")
)
