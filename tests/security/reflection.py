"""Calls every RPC of a server, as reflection lists them."""

from contextlib import suppress

import grpc
from google.protobuf import descriptor_pool, message_factory
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase


def statuses(address, credential, **fields):
    """The status of every nextq method at an address, called with whichever of `fields` its request has."""
    metadata = [("authorization", f"Bearer {credential}")] if credential else []
    found = {}
    with grpc.insecure_channel(address) as channel:
        database = ProtoReflectionDescriptorDatabase(channel)
        pool = descriptor_pool.DescriptorPool(database)
        for service in (name for name in database.get_services() if name.startswith("nextq.")):
            for method in pool.FindServiceByName(service).methods:
                known = {
                    key: value for key, value in fields.items() if key in method.input_type.fields_by_name
                }
                request = message_factory.GetMessageClass(method.input_type)(**known).SerializeToString()
                call = channel.stream_stream(f"/{service}/{method.name}")(iter([request]), 30, metadata)
                with suppress(grpc.RpcError):
                    list(call)  # A call has no status until its replies are read.
                found[service, method.name] = call.code().name
    assert found
    return found
