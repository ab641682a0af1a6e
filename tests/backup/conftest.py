import socket
import subprocess
import time
from contextlib import suppress

import pytest
import redis

from shared.store.connection import Store


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, fresh_settings):
    """A Redis Cluster of one node, which refuses keys of two slots in one command just as a larger one does."""
    port = fresh_settings().port
    options = f"""--bind 127.0.0.1 --port {port} --cluster-enabled yes --cluster-port {port + 1}
        --cluster-announce-ip 127.0.0.1"""
    command, folder = ["redis-server", *options.split(), "--save", ""], tmp_path_factory.mktemp("cluster")
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as server:
        while server.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.05)
        with redis.Redis(port=port) as node:
            try:
                node.execute_command("CLUSTER ADDSLOTSRANGE", 0, 16383)
                while node.cluster("INFO")["cluster_state"] != "ok":
                    time.sleep(0.1)
                yield node, fresh_settings(redis_url=f"redis://127.0.0.1:{port}", redis_cluster=True)
            finally:
                server.terminate()


@pytest.fixture
def node(cluster):
    cluster[0].flushall()
    return cluster[0]


@pytest.fixture
async def store(cluster, node):
    made = Store(cluster[1])
    await made.call("exists", "any")
    yield made
    await made.close()
