"""A comment above each exported GIFT question, with whatever GIFT itself cannot say."""

import msgspec

from shared.banks.ids import digest
from shared.errors import Invalid
from shared.questions import Question

NOTE = "// nextq "

# GIFT can say these, if not always exactly: a number loses its unit, and right options their order.
_VISIBLE = ("topic", "text", "references", "choices", "tolerance")


def note(question: Question, as_read: Question) -> str:
    """The comment that turns `as_read` back into `question`."""
    fields: dict[str, object] = {}
    for name in Question.__struct_fields__:
        if (value := getattr(question, name)) != getattr(as_read, name):
            fields[name] = value
            if name in _VISIBLE:
                fields[f"{name}_if"] = _fingerprint(as_read, name)
    return NOTE + msgspec.json.encode(fields).decode()


def restored(as_read: Question, comment: str) -> Question:
    """Where someone has edited the GIFT text since, their edit wins over the comment."""
    try:
        fields = msgspec.json.decode(comment.removeprefix(NOTE), type=dict[str, object])
        for name in _VISIBLE:
            if fields.get(f"{name}_if") != _fingerprint(as_read, name):
                fields.pop(name, None)
        return msgspec.convert(msgspec.structs.asdict(as_read) | fields, Question)
    except (msgspec.DecodeError, RecursionError) as error:
        raise Invalid(f"The “{NOTE.strip()}” comment above it is damaged. Delete that line.") from error


def _fingerprint(question: Question, name: str) -> str:
    return digest(msgspec.json.encode(getattr(question, name)).decode())
