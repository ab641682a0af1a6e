from collections.abc import AsyncIterator
from contextlib import suppress

from nextq.v1 import backup_pb2 as pb
from nextq.v1.backup_pb2_grpc import BackupServiceServicer
from services.orchestrator.parts import Parts
from shared.documents.passages import TextVersion
from shared.errors import NextqError
from shared.rpc.calls import Context
from shared.rpc.translate import from_message, to_message
from shared.store.backups import Backup, Restore, RestoreOptions


class BackupHandler(BackupServiceServicer):
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    async def ExportBackup(
        self, request: pb.ExportBackupRequest, context: Context
    ) -> AsyncIterator[pb.ExportBackupResponse]:
        backup = Backup(self._parts.store, request.course_ids)
        async for data in backup.pieces():
            yield pb.ExportBackupResponse(data=data)
        yield to_message({"courses": backup.courses}, pb.ExportBackupResponse)

    async def RestoreBackup(
        self, request_iterator: AsyncIterator[pb.RestoreBackupRequest], context: Context
    ) -> AsyncIterator[pb.RestoreBackupResponse]:
        first = await anext(request_iterator, pb.RestoreBackupRequest())
        restore = Restore(self._parts.store, from_message(first.options, RestoreOptions))
        restored = await restore.run(_pieces(first, request_iterator))
        yield to_message({"restored": restored}, pb.RestoreBackupResponse)
        for course in () if first.options.validate_only else restored.courses:
            # The course is restored whatever happens here, and its first use would index it too.
            with suppress(NextqError):
                async for done, total in self._index(course.id):
                    indexing = pb.RestoreIndexing(course_id=course.id, done=done, total=total)
                    yield pb.RestoreBackupResponse(indexing=indexing)

    async def _index(self, course_id: str) -> AsyncIterator[tuple[int, int]]:
        course = await self._parts.courses.get(course_id)
        if course.question_count:
            async for progress in self._parts.retriever.index(course.bank):
                yield progress
        if course.text_revision:
            texts = TextVersion(course.uid, course.text_revision)
            async for progress in self._parts.passage_search.index(texts):
                yield progress


async def _pieces(
    first: pb.RestoreBackupRequest, rest: AsyncIterator[pb.RestoreBackupRequest]
) -> AsyncIterator[bytes]:
    yield first.data
    async for request in rest:
        yield request.data
