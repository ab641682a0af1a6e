"""Converts between protobuf messages and the plain structs that logic uses, by matching field names.

An enum value `VERDICT_PARTLY_RIGHT` is the string `partly_right`; a `Timestamp` is a `datetime`.
"""

import re
from collections.abc import Mapping
from datetime import UTC
from functools import cache
from typing import Any, TypeVar

import msgspec
from google.protobuf.message import Message

from shared.errors import Invalid

Wire = TypeVar("Wire", bound=Message)
Plain = TypeVar("Plain")

_TIMESTAMP = "google.protobuf.Timestamp"


def to_message(value: Any, kind: type[Wire]) -> Wire:
    """Fill a message from a struct or a mapping. Only fields that the message declares are sent."""
    return kind(**_wire_fields(value, kind.DESCRIPTOR))


def from_message(message: Message, kind: type[Plain]) -> Plain:
    """Read a message into a struct. A field that is unset takes the struct's default, or else its own."""
    return msgspec.convert(_plain_fields(message), kind)


def _wire_fields(value: Any, descriptor: Any) -> dict[str, Any]:
    fields = {}
    for field in descriptor.fields:
        part = value.get(field.name) if isinstance(value, Mapping) else getattr(value, field.name, None)
        if part is None:
            continue
        if field.is_repeated and not _is_map(field):
            fields[field.name] = part if _is_scalar(field) else [_wire(item, field) for item in part]
        else:
            fields[field.name] = _wire(part, field)
    return fields


def _wire(value: Any, field: Any) -> Any:
    if field.enum_type:
        return _enum_prefix(field.enum_type.name) + value.upper()
    if field.message_type and field.message_type.full_name != _TIMESTAMP and not _is_map(field):
        return _wire_fields(value, field.message_type)
    return value


def _plain_fields(message: Any) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for field in message.DESCRIPTOR.fields:
        value = getattr(message, field.name)
        if _is_map(field):
            fields[field.name] = dict(value)
        elif field.is_repeated:
            fields[field.name] = list(value) if _is_scalar(field) else [_plain(item, field) for item in value]
        elif message.HasField(field.name) if field.has_presence else (value or not field.enum_type):
            fields[field.name] = _plain(value, field)
    return fields


def _plain(value: Any, field: Any) -> Any:
    if field.enum_type:
        if value not in field.enum_type.values_by_number:
            raise Invalid(f"{value} is not a known value of {field.name}.")
        name = field.enum_type.values_by_number[value].name
        return name.removeprefix(_enum_prefix(field.enum_type.name)).lower()
    if field.message_type:
        return value.ToDatetime(UTC) if field.message_type.full_name == _TIMESTAMP else _plain_fields(value)
    return value


def _is_scalar(field: Any) -> bool:
    return not (field.enum_type or field.message_type)


@cache
def _is_map(field: Any) -> bool:
    return bool(field.message_type and field.message_type.GetOptions().map_entry)


@cache
def _enum_prefix(name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", name).upper() + "_"
