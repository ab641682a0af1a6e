from functools import partial

import pytest

from shared.store.connection import Store
from tests.redis_cluster import Cluster, redis_client


@pytest.fixture(scope="module")
def cluster_settings(tmp_path_factory, fresh_settings):
    with Cluster(tmp_path_factory.mktemp("cluster"), fresh_settings().port) as cluster:
        yield fresh_settings(**cluster.settings)


@pytest.fixture
def redis(cluster_settings):
    """A plain client of an empty Redis Cluster."""
    with redis_client(cluster_settings) as client:
        client.keys = partial(client.keys, target_nodes=client.PRIMARIES)
        client.config_set = partial(client.config_set, target_nodes=client.PRIMARIES)
        client.flushall()
        yield client


@pytest.fixture
async def store(cluster_settings, redis):
    made = Store(cluster_settings)
    # The first call writes the format's key, which a test must not take for a change.
    await made.call("exists", "any")
    yield made
    await made.close()
