from nextq.v1 import key_pb2 as pb
from nextq.v1.key_pb2_grpc import KeyServiceServicer
from services.orchestrator.learners import now
from services.orchestrator.parts import Parts
from shared.limits import MAX_LABEL_CHARS, checked_id, checked_text
from shared.rpc.calls import Context
from shared.rpc.translate import to_message
from shared.store.course_keys import CourseKeys


class KeyHandler(KeyServiceServicer):
    def __init__(self, parts: Parts) -> None:
        self._access, self._keys = parts.access, CourseKeys(parts.store)

    async def CreateKey(self, request: pb.CreateKeyRequest, context: Context) -> pb.CreateKeyResponse:
        label = checked_text("The label", request.label, MAX_LABEL_CHARS, required=False)
        key, secret = await self._keys.create(await self._access.course(request.course_id), label, now())
        return to_message({"key": key, "secret": secret}, pb.CreateKeyResponse)

    async def ListKeys(self, request: pb.ListKeysRequest, context: Context) -> pb.ListKeysResponse:
        keys = await self._keys.all(await self._access.course(request.course_id))
        return to_message({"keys": keys}, pb.ListKeysResponse)

    async def RevokeKey(self, request: pb.RevokeKeyRequest, context: Context) -> pb.RevokeKeyResponse:
        course = await self._access.course(request.course_id)
        return pb.RevokeKeyResponse(
            revoked=await self._keys.revoke(course, checked_id("key_id", request.key_id))
        )
