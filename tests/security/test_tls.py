"""A suite with TLS on both public ports, and to a Redis that speaks nothing else."""

import socket
import ssl
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx2
import pytest
import trustme
from msgspec.structs import replace

from nextq import Client
from nextq.v1.course_pb2 import CreateCourseRequest, ListCoursesRequest
from services.cli.suite import Suite
from shared.errors import Invalid, Unavailable
from shared.settings import Service
from shared.store.connection import check_store
from shared.tls import Certificate
from tests.calls import refused

AUTHORITY = trustme.CA()
LIST_COURSES = "/api/nextq.v1.CourseService/ListCourses"


def issue(folder, authority=AUTHORITY):
    certificate = authority.issue_cert("localhost")
    certificate.private_key_pem.write_to_path(folder / "tls.key")
    certificate.cert_chain_pems[0].write_to_path(folder / "tls.crt")
    authority.cert_pem.write_to_path(folder / "ca.crt")
    return {"tls_cert": str(folder / "tls.crt"), "tls_key": str(folder / "tls.key")}


@pytest.fixture(scope="module")
def redis_url(tmp_path_factory, fresh_settings):
    folder, port = tmp_path_factory.mktemp("redis"), fresh_settings().port
    issue(folder)
    options = f"""--port 0 --bind 127.0.0.1 --tls-port {port} --tls-auth-clients no
        --tls-cert-file tls.crt --tls-key-file tls.key"""
    with subprocess.Popen(["redis-server", *options.split()], cwd=folder, stdout=subprocess.DEVNULL) as redis:
        while redis.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.05)
        yield f"rediss://localhost:{port}?ssl_ca_certs={folder / 'ca.crt'}"
        redis.terminate()


@pytest.fixture(scope="module")
def secured(tmp_path_factory, fresh_settings, redis_url):
    settings = fresh_settings(redis_url=redis_url, **issue(tmp_path_factory.mktemp("tls")))
    with Suite(settings, (Service.ORCHESTRATOR, Service.WEB)) as suite:
        with client_of(suite) as client:
            client.courses.CreateCourse(CreateCourseRequest(course_id="c"))
        yield suite


def client_of(suite, authority=AUTHORITY):
    url = f"https://localhost:{suite.settings.port}"
    return Client(url, suite.key, root_certificates=authority.cert_pem.bytes())


def courses_by_grpc(suite, authority=AUTHORITY):
    with client_of(suite, authority) as client:
        return [course.id for course in client.courses.ListCourses(ListCoursesRequest()).courses]


def courses_by_http(suite, authority=AUTHORITY):
    trust = ssl.create_default_context(cadata=authority.cert_pem.bytes().decode())
    url = suite.web_url.replace("127.0.0.1", "localhost") + LIST_COURSES
    reply = httpx2.post(url, headers={"authorization": f"Bearer {suite.key}"}, verify=trust, trust_env=False)
    return [course["id"] for course in reply.json()["courses"]]


def test_both_public_ports_serve_over_tls(secured):
    assert courses_by_grpc(secured) == courses_by_http(secured) == ["c"]


def test_neither_public_port_takes_plain_calls(secured):
    with Client(secured.public_address, secured.key) as client, refused("UNAVAILABLE"):
        client.courses.ListCourses(ListCoursesRequest())
    with pytest.raises(httpx2.TransportError):
        httpx2.get(secured.web_url.replace("https", "http"), trust_env=False)


def test_the_command_line_reaches_it_from_here_and_from_afar(secured):
    remote = {
        "NEXTQ_URL": f"https://localhost:{secured.settings.port}",
        "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH": str(Path(secured.settings.tls_cert).with_name("ca.crt")),
    }
    for extra in ({}, remote):
        command = [sys.executable, "-m", "services.cli", "course", "list", "--json"]
        assert b'"id": "c"' in subprocess.check_output(command, env=secured.settings.environment() | extra)


@pytest.mark.parametrize("service", [Service.ORCHESTRATOR, Service.WEB])
def test_the_health_check_still_works(secured, service):
    command = [sys.executable, Path(__file__).parents[2] / "deploy/health.py", service]
    assert subprocess.run(command, env=secured.settings.environment()).returncode == 0


def test_a_renewed_certificate_is_served_with_no_restart(secured):
    folder, other = Path(secured.settings.tls_cert).parent, trustme.CA()
    (folder / "tls.key").write_text("half written")
    assert courses_by_grpc(secured) == courses_by_http(secured) == ["c"]

    issue(folder, other)
    assert courses_by_grpc(secured, other) == courses_by_http(secured, other) == ["c"]
    issue(folder)


def test_the_plain_port_stays_off_the_network_on_one_machine(fresh_settings, tmp_path):
    settings = fresh_settings(host="0.0.0.0", **issue(tmp_path))
    assert settings.inner_host == "127.0.0.1"
    assert replace(settings, service_host="{service}").inner_host == "0.0.0.0"


def test_bad_certificate_files_are_named(fresh_settings, tmp_path):
    good = fresh_settings(**issue(tmp_path))
    for changes, saying in (
        ({"tls_key": ""}, "needs both"),
        ({"tls_cert": str(tmp_path / "absent")}, "absent cannot be read"),
        ({"tls_cert": str(tmp_path / "ca.crt")}, "must be a PEM certificate"),
    ):
        with pytest.raises(Invalid, match=saying):
            Certificate(replace(good, **changes))


def test_a_redis_that_cannot_prove_who_it_is_is_refused(fresh_settings, redis_url):
    for url in (redis_url.partition("?")[0], redis_url.replace("localhost", "127.0.0.1")):
        with pytest.raises(Unavailable, match="certificate"):
            check_store(fresh_settings(redis_url=url))
