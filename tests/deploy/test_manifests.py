"""The Compose file and the Kubernetes manifests agree with the code, and are safe as they stand."""

import shutil
from pathlib import Path

import pytest
import yaml

from shared.settings import Service, Settings
from tests.deploy.programs import ROOT, run

COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]

every_service = pytest.mark.parametrize("service", Service)


def port_of(service):
    return Settings().port + service.port_offset


def uses_redis(service):
    sources = (ROOT / "services" / service.name.lower()).rglob("*.py")
    return any("Store(settings)" in source.read_text() for source in sources)


@pytest.fixture(scope="module", params=["", "own-redis"], ids=["with-redis", "own-redis"])
def manifests(request):
    return kustomized(ROOT / "deploy/kubernetes" / request.param)


def kustomized(folder):
    result = run("kubectl", "kustomize", folder)
    assert result.returncode == 0, result.stderr
    return {(item["kind"], item["metadata"]["name"]): item for item in yaml.safe_load_all(result.stdout)}


@every_service
def test_compose_runs_and_checks_each_service(service):
    container = COMPOSE[service]

    assert container["command"] == ["serve", service]
    assert container["healthcheck"]["test"][2] == service
    assert ("redis-socket:/run/redis" in container["volumes"]) == uses_redis(service)
    published = [int(port.rpartition(":")[2]) for port in container.get("ports", [])]
    assert published == ([port_of(service)] if service.is_public else [])


@pytest.mark.parametrize("name", COMPOSE)
def test_compose_confines_each_container_and_publishes_on_loopback(name):
    container = COMPOSE[name]

    assert container["read_only"] and container["cap_drop"] == ["ALL"]
    for port in container.get("ports", []):
        assert port.startswith(("127.0.0.1:", "${NEXTQ_PUBLISH_HOST:-127.0.0.1}:"))


@every_service
def test_kubernetes_runs_probes_and_scales_each_service(manifests, service):
    template = manifests["Deployment", service]["spec"]["template"]
    [container] = template["spec"]["containers"]
    port = port_of(service)

    assert container["args"] == ["serve", service]
    assert [each["containerPort"] for each in container["ports"]] == [
        port,
        Settings().metrics_port + service.port_offset,
    ]
    for probe in (container[f"{kind}Probe"] for kind in ("startup", "readiness", "liveness")):
        assert (
            probe["httpGet"]["path"] == "/healthz"
            if service is Service.WEB
            else probe["grpc"]["port"] == port
        )
    assert manifests["Service", service]["spec"]["ports"][0]["port"] == port
    assert manifests["HorizontalPodAutoscaler", service]["spec"]["scaleTargetRef"]["name"] == service
    assert ("PodDisruptionBudget", service) in manifests


@every_service
def test_kubernetes_gives_each_service_only_the_secrets_it_needs(manifests, service):
    template = manifests["Deployment", service]["spec"]["template"]
    variables = {each["name"] for each in template["spec"]["containers"][0]["env"]}

    assert ("NEXTQ_REDIS_URL" in variables) == uses_redis(service)
    assert ("NEXTQ_TEACHER_KEY" in variables) == (service is Service.ORCHESTRATOR)
    assert ("NEXTQ_SUITE_KEY" in variables) == (service is not Service.WEB)


def test_network_policies_allow_the_suites_own_calls_and_no_others(manifests):
    policies = [item["spec"] for (kind, _), item in manifests.items() if kind == "NetworkPolicy"]
    pods = {
        name: item["spec"]["template"]
        for (kind, name), item in manifests.items()
        if kind in ("Deployment", "StatefulSet")
    }

    allowed = {
        (caller, callee)
        for caller in pods
        for callee in pods
        if admits(policies, "egress", pods[caller], pods[callee], main_port(pods[callee]))
        and admits(policies, "ingress", pods[callee], pods[caller], main_port(pods[callee]))
    }

    assert allowed == {
        ("web", "orchestrator"),
        *(("orchestrator", service) for service in Service if not service.is_public),
        *((service, "redis") for service in Service if uses_redis(service) and "redis" in pods),
    }


def test_the_tls_component_moves_probes_and_inner_calls_to_the_plain_port(tmp_path):
    folder = Path(shutil.copytree(ROOT / "deploy/kubernetes", tmp_path / "kubernetes"))
    with (folder / "kustomization.yaml").open("a") as file:
        file.write("components: [tls]\n")
    manifests = kustomized(folder)
    policies = [item["spec"] for (kind, _), item in manifests.items() if kind == "NetworkPolicy"]
    pods = {service: manifests["Deployment", service]["spec"]["template"] for service in Service}
    plain = {"name": "", "containerPort": Settings(tls_cert="x").inner_port(Service.ORCHESTRATOR)}
    orchestrator, web = pods[Service.ORCHESTRATOR], pods[Service.WEB]

    for service, pod in pods.items():
        variables = {each["name"] for each in pod["spec"]["containers"][0]["env"]}
        assert ("NEXTQ_TLS_CERT" in variables) == service.is_public
        assert admits(policies, "ingress", orchestrator, pod, plain) == (pod is web)
    assert admits(policies, "egress", web, orchestrator, plain)
    for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
        assert orchestrator["spec"]["containers"][0][probe]["grpc"]["port"] == plain["containerPort"]
        assert web["spec"]["containers"][0][probe]["httpGet"]["scheme"] == "HTTPS"


def main_port(pod):
    return pod["spec"]["containers"][0]["ports"][0]


def selects(selector, pod):
    return selector["matchLabels"].items() <= pod["metadata"]["labels"].items()


def admits(policies, direction, pod, other, port):
    own = [p for p in policies if selects(p["podSelector"], pod) and direction.title() in p["policyTypes"]]
    rules = [rule for policy in own for rule in policy[direction]]
    return not own or any(names(rule, other) and opens(rule, port) for rule in rules)


def names(rule, pod):
    peers = rule.get("to") or rule.get("from")
    return not peers or any("podSelector" in peer and selects(peer["podSelector"], pod) for peer in peers)


def opens(rule, port):
    return any(
        each["port"] == port["name"]
        if isinstance(each["port"], str)
        else each["port"] <= port["containerPort"] <= each.get("endPort", each["port"])
        for each in rule["ports"]
    )
