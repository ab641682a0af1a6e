"""Common English verbs of action. No verb of state is here, since "Why does X mean Y?" asks nothing."""

_OF_PEOPLE = """ask bake borrow bring build buy choose compose conquer cook decide design discover draw eat
    find found invent learn offer order paint plan play promise propose prove publish read say sell shout
    sign sing steal suggest teach tell throw want wear win write"""
_OF_ANYTHING = """absorb add allocate attack attract block break carry catch change check collect compare
    control convert copy create destroy detect drink drop emit encrypt form gain generate get give grow hide
    hold increase keep leave lose lower make measure move need open pick prevent produce protect provide
    pump put raise receive reduce reflect regulate release remove replace require return save secrete send
    store take track transfer transport use"""
_IRREGULAR = """break:broke bring:brought build:built buy:bought catch:caught choose:chose draw:drew
    drink:drank drop:dropped eat:ate find:found get:got give:gave grow:grew hide:hid hold:held keep:kept
    leave:left lose:lost make:made plan:planned put:put read:read say:said sell:sold send:sent sing:sang
    steal:stole take:took teach:taught tell:told throw:threw wear:wore win:won write:wrote
    control:controlled emit:emitted transfer:transferred"""

PEOPLE_VERBS = frozenset(_OF_PEOPLE.split())
"""Only someone can do these, so it makes sense to ask who did."""
VERBS = PEOPLE_VERBS | frozenset(_OF_ANYTHING.split())

_PASTS = dict(pair.split(":") for pair in _IRREGULAR.split())


def past(verb: str) -> str:
    return _PASTS.get(verb) or _stem(verb).removesuffix("e") + "ed"


def present(verb: str) -> str:
    return _stem(verb) + ("es" if _stem(verb).endswith(("i", "ch", "sh", "s")) else "s")


def base_of(word: str) -> str | None:
    return _BASES.get(word.lower())


def _stem(verb: str) -> str:
    return verb[:-1] + "i" if verb.endswith("y") and verb[-2] not in "aeiou" else verb


# Pasts last, so that "found" is taken for "find".
_BASES = {form(verb): verb for form in (str, present, past) for verb in VERBS}
