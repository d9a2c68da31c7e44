"""Little words of other languages in the Latin alphabet, without their accents."""

_BY_LANGUAGE = {
    "Spanish": """el la los las un una unos unas es esta estan estoy y en del al con por para
        que su sus muy ella ellos este esto veo tiene tienen dos tres sobre de se yo""",
    "French": """le les une des du est sont il ils elle elles et dans sur avec je vois ce cette
        au aux qui deux trois voici voila ont sous chez""",
    "German": """der das ein eine einen einem einer ist sind und mit auf im ich sehe gibt sie er
        zwei drei nicht dem den hier zu""",
    "Italian": "gli uno sono ci della nella nel sul sulla che di questo questa vedo sta stanno",
    "Portuguese": "um uma os estao tem ha na nao com em ele ela eles eu vejo isso dois duas da",
    "Dutch": "het een zijn ik zie op twee dit niet hij zij",
    "Scandinavian": "det ett og och pa jag jeg ser att ar finns",
    "Polish and Czech": "jest sa sie tam widze dwa jsou",
    "Romanian": "sunt cu pe si niste",
    "Turkish": "bir bu var ve ile iki cok yok",
    "Indonesian": "ada ini itu yang sedang seorang seekor sebuah saya dua adalah mereka dia",
    "Tagalog": "ang ng mga ay isang ito",
    "Vietnamese": "mot co dang nguoi va cua trong tren nay",
    "Swahili": "kuna ni wa ya kwa katika huyu hii",
}
FOREIGN_WORDS = frozenset(" ".join(_BY_LANGUAGE.values()).split())
# English too, so they tell neither way.
SHARED_WORDS = frozenset(
    {"a", "an", "am", "as", "do", "i", "in", "me", "no", "on", "so", "to", "was", "also", "may"}
)
# These are rare in English beside a foreign word, and count as foreign there.
FALSE_FRIENDS = frozenset({"hay", "die", "son", "come", "van", "met", "dan", "foto", "o"})
