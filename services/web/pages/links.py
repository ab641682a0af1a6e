"""Personal links for a pasted class list."""

import asyncio
import base64
from collections import Counter
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import segno
from starlette.responses import Response

from nextq.v1 import learner_pb2 as pb
from services.web.pages.courses import show
from services.web.routes import page
from services.web.visits import Visit
from shared.errors import Invalid
from shared.limits import checked_id
from shared.spreadsheets import csv_bytes
from shared.text.forms import clean

MAX_NAMES = 500
_THIS_COMPUTER = ("localhost", "127.0.0.1", "::1", "0.0.0.0")


class Link(NamedTuple):
    learner: str
    url: str
    expires: datetime


async def links(visit: Visit) -> Response:
    learners = await visit.api.listed(pb.ListLearnersRequest(course_id=visit.course_id), "learners")
    return await _show(visit, "links", learners=learners)


async def make(visit: Visit) -> Response:
    made = [await _link(visit, name) for name in _names(visit)]
    sheet = csv_bytes([("learner", "link", "expires"), *((*link[:2], link.expires.date()) for link in made)])
    codes = await asyncio.to_thread(list, (_qr_code(link.url) for link in made))
    return await _show(visit, "new_links", made=made, codes=codes, sheet=base64.b64encode(sheet).decode())


async def revoke(visit: Visit) -> Response:
    await visit.api.call(pb.RevokeTokensRequest(course_id=visit.course_id, learner_id=visit.field("item")))
    return visit.redirect(notice=visit.t("The links of {name} no longer work.", name=visit.field("item")))


def _names(visit: Visit) -> list[str]:
    """Every name is checked before any link is made. A row pasted from a spreadsheet is one name."""
    names = [name for line in clean(visit.field("names")).splitlines() if (name := " ".join(line.split()))]
    if not 1 <= len(names) <= MAX_NAMES:
        raise Invalid(visit.t("Give 1 to {n} names, one a line.", n=MAX_NAMES))
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        # Two people under one name would share a quiz and a mark.
        raise Invalid(visit.t("“{name}” is listed twice. Add a number to tell them apart.", name=name[:40]))
    return [checked_id("A name", name) for name in names]


async def _link(visit: Visit, name: str) -> Link:
    request = pb.CreateTokenRequest(course_id=visit.course_id, learner_id=name)
    if days := visit.number("days"):
        request.lifetime.seconds = days * int(timedelta(days=1).total_seconds())
    reply = await visit.api.call(request)
    return Link(name, f"{visit.site}/join/{reply.token}", reply.expire_time.ToDatetime(UTC))


def _qr_code(url: str) -> str:
    # Any mask is valid, and trying all eight is most of the work.
    return segno.make_qr(url, mask=2).svg_data_uri(light="#fff", omitsize=True)


async def _show(visit: Visit, template: str, **values: Any) -> Response:
    return await show(visit, template, local_only=urlsplit(visit.site).hostname in _THIS_COMPUTER, **values)


ROUTES = [page("/teach/links", links, make=make, revoke=revoke)]
