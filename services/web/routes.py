"""What happens around every page: the cross-site check, reading the form, and showing a refusal."""

from collections.abc import Awaitable, Callable, Mapping

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from services.web.guards import is_cross_site, limited
from services.web.visits import Visit
from shared.errors import Forbidden, Invalid, NextqError, NotFound
from shared.limits import MAX_UPLOAD_BYTES

View = Callable[[Visit], Awaitable[Response]]

_FORM_MIB = 4
_UPLOAD_MIB = (MAX_UPLOAD_BYTES >> 20) + 1
_MAX_FILES, _MAX_FIELDS = 100, 2000


def page(path: str, view: View, **actions: View) -> Route:
    """A page whose forms post back to it. The button that was pressed names the action, as `do`."""

    async def respond(request: Request) -> Response:
        visit = Visit(request)
        try:
            return await (_act(visit, view, actions) if request.method == "POST" else view(visit))
        except NextqError as error:
            visit.error = error
            return visit.render("error")
        finally:
            await visit.form.close()

    return Route(path, respond, methods=["GET", "POST"])


async def missing(request: Request, _: Exception) -> Response:
    visit = Visit(request)
    visit.error = NotFound(visit.t("There is no such page."))
    return visit.render("error")


async def _act(visit: Visit, view: View, actions: Mapping[str, View]) -> Response:
    if is_cross_site(visit.request, visit.settings.public_url):
        raise Forbidden(visit.t("This form came from another site, so nothing was done."))
    await _read_form(visit)
    if not (action := actions.get(visit.field("do"))):
        raise Invalid(visit.t("This page has no such action."))
    try:
        return await action(visit)
    except NextqError as error:
        # The page comes back with the reason, and with what was typed.
        visit.error = error
        return await view(visit)


async def _read_form(visit: Visit) -> None:
    is_upload = visit.request.headers.get("content-type", "").startswith("multipart/")
    if is_upload:
        await visit.api.check_teacher()
    request = limited(visit.request, _UPLOAD_MIB if is_upload else _FORM_MIB)
    try:
        visit.form = await request.form(
            max_files=_MAX_FILES, max_fields=_MAX_FIELDS, max_part_size=_FORM_MIB << 20
        )
    except HTTPException as error:
        raise Invalid(error.detail) from None
