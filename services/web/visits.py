"""One request for a page: who is asking, what they sent, and the ways to reply."""

from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlencode

import jinja2
from google.protobuf.message import Message
from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from nextq.client import new_request_id
from services.web.api import HTTP_STATUSES, Api
from services.web.messages import in_korean
from services.web.typesetting import typeset
from services.web.wording import LANGUAGE_COOKIE, language_for, worded
from shared.errors import Invalid, NextqError
from shared.rpc.translate import from_message
from shared.settings import Settings
from shared.store import course_keys

CREDENTIAL_COOKIE = "nextq_credential"
"""Its path is the teacher's pages or one learner's, so one browser can hold several."""

_NOTICE_COOKIE = "nextq_notice"
_YEAR = 365 * 24 * 3600
_MAX_NUMBER = 1_000_000_000
_PRIVATE = {"cache-control": "no-store"}
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals["new_request_id"] = new_request_id
_TEMPLATES.filters |= {"percent": "{:.0%}".format, "typeset": typeset}


class Visit:
    def __init__(self, request: Request) -> None:
        self.request, self.language = request, language_for(request)
        self.settings: Settings = request.app.state.settings
        self.api = self.api_for(request.cookies.get(CREDENTIAL_COOKIE, ""))
        self.course_id = self.query("course")
        self.form = FormData()
        self.error: NextqError | None = None

    def api_for(self, credential: str) -> Api:
        return Api(self.request.app.state.channel, credential)

    def t(self, english: str, **values: object) -> str:
        return worded(self.language, english, **values)

    def told(self, message: object) -> str:
        """What the API said, in the visitor's language."""
        return in_korean(str(message)) if self.language == "ko" else str(message)

    @property
    def has_course_key(self) -> bool:
        """Such a key opens one course, and can neither create nor delete any."""
        return self.api.credential.startswith(course_keys.PREFIX)

    def query(self, name: str) -> str:
        return self.request.query_params.get(name, "")

    def fields(self, name: str) -> list[str]:
        """The form's values of that name, less the blank ones."""
        return [value for value in self.form.getlist(name) if isinstance(value, str) and value.strip()]

    def field(self, name: str) -> str:
        return next(iter(self.fields(name)), "")

    def number(self, name: str) -> int:
        text = self.field(name).strip() or "0"
        if not (text.isdecimal() and len(text) < 20 and int(text) <= _MAX_NUMBER):
            raise Invalid(self.t("“{text}” is not a whole number in range.", text=text[:40]))
        return int(text)

    async def files(self) -> list[tuple[str, bytes]]:
        sent = [file for file in self.form.getlist("file") if isinstance(file, UploadFile)]
        return [(file.filename, await file.read()) for file in sent if file.filename]

    def kept(self, name: str, default: object = "", item: object = "") -> object:
        """What was typed into a form that was refused. `item` tells one of a page's forms from the next."""
        return self.form.get(name, default) if self.field("item") == str(item) else default

    def link(self, page: str, /, **query: str) -> str:
        """The address of a teacher's page for this course."""
        given = {name: value for name, value in {"course": self.course_id, **query}.items() if value}
        return f"/teach/{page}?{urlencode(given)}"

    def here(self, **query: str) -> str:
        """The address of this page, with some of its query changed."""
        given = {name: value for name, value in {**self.request.query_params, **query}.items() if value}
        # Two leading slashes would name another host.
        return f"/{quote(self.request.scope['path'].lstrip('/'))}?{urlencode(given)}".rstrip("?")

    @cached_property
    def site(self) -> str:
        return (self.settings.public_url or str(self.request.base_url)).rstrip("/")

    def render(self, template: str, **values: Any) -> Response:
        notice = unquote(self.request.cookies.get(_NOTICE_COOKIE, ""))
        values = {name: _plain(value) for name, value in values.items()}
        html = _TEMPLATES.get_template(f"{template}.html").render(values, visit=self, t=self.t, notice=notice)
        response = HTMLResponse(
            html, HTTP_STATUSES.get(self.error.status, 500) if self.error else 200, _PRIVATE
        )
        if notice:
            response.delete_cookie(_NOTICE_COOKIE)
        if self.query("lang"):
            self._set_cookie(response, LANGUAGE_COOKIE, self.language, max_age=_YEAR)
        return response

    def redirect(self, url: str = "", notice: str = "") -> Response:
        """Go to a page, or to this one again, which shows the notice once."""
        response = RedirectResponse(url or self.here(), 303, _PRIVATE)
        if notice:
            self._set_cookie(response, _NOTICE_COOKIE, quote(notice), max_age=60)
        return response

    def enter(self, home: str, credential: str) -> Response:
        response = self.redirect(home)
        self._set_cookie(response, CREDENTIAL_COOKIE, credential, path=home)
        return response

    def leave(self, home: str) -> Response:
        response = self.redirect("/", self.t("You are signed out."))
        response.delete_cookie(CREDENTIAL_COOKIE, path=home)
        return response

    def download(self, name: str, data: bytes) -> Response:
        disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
        return Response(
            data, 200, {**_PRIVATE, "content-disposition": disposition}, "application/octet-stream"
        )

    def _set_cookie(self, response: Response, name: str, value: str, **options: Any) -> None:
        # Behind a proxy that ends TLS, only the public URL says that the visitor came by HTTPS.
        secure = (
            self.request.url.scheme == "https" or self.site.lower() == f"https://{self.request.url.netloc}"
        )
        response.set_cookie(name, value, httponly=True, samesite="lax", secure=secure, **options)


def _plain(value: Any) -> Any:
    """Templates get messages as dictionaries, in which enums are words and unset fields are missing."""
    if isinstance(value, Message):
        return from_message(value, dict)
    return [_plain(item) for item in value] if isinstance(value, list) else value
