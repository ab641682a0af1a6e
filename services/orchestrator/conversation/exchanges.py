"""An earlier question and its reply."""

import msgspec


class Exchange(msgspec.Struct, frozen=True):
    understood_as: str = ""
    answer: str = ""
    sentence: str = ""
