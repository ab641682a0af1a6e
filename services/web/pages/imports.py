"""Importing a bank: first the report, and then the questions."""

from typing import Any

from starlette.responses import Response

from nextq.client import upload
from nextq.v1 import bank_pb2 as pb
from services.web.pages.courses import show
from services.web.routes import page
from services.web.visits import Visit
from shared.errors import Invalid


async def form(visit: Visit) -> Response:
    return await show(visit, "import")


async def check(visit: Visit) -> Response:
    return await show(visit, "import", report=(await _send(visit, dry_run=True))[0].report)


async def commit(visit: Visit) -> Response:
    change = next(reply.change for reply in await _send(visit, dry_run=False) if reply.HasField("change"))
    notice = visit.t(
        "Imported: {added} added, {updated} updated, {unchanged} unchanged.",
        added=change.added,
        updated=change.updated,
        unchanged=change.unchanged,
    )
    return visit.redirect(visit.link("questions"), notice)


async def _send(visit: Visit, *, dry_run: bool) -> list[Any]:
    files, pasted = await visit.files(), visit.field("pasted")
    if len(files) + bool(pasted) != 1:
        raise Invalid(visit.t("Choose a file or paste questions, but not both."))
    name, data = files[0] if files else ("", pasted.encode())
    options = pb.ImportOptions(
        **{field.name: visit.field(field.name) for field in pb.ImportOptions.DESCRIPTOR.fields}
    )
    first = pb.ImportBankRequest(course_id=visit.course_id, file_name=name, options=options, dry_run=dry_run)
    return await visit.api.all(list(upload(first, data)))


ROUTES = [page("/teach/import", form, check=check, commit=commit)]
