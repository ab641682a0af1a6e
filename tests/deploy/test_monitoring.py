"""The rules and the dashboard name metrics that exist, and the alerts fire when they should."""

import importlib
import json
import re
from pathlib import Path

import yaml
from prometheus_client import REGISTRY

from nextq.v1 import quiz_pb2
from shared.settings import Service, Settings
from tests.deploy.programs import ROOT, run

DEPLOY = ROOT / "deploy"
RULES = [
    rule
    for group in yaml.safe_load((DEPLOY / "prometheus/rules.yml").read_text())["groups"]
    for rule in group["rules"]
]
PANELS = json.loads((DEPLOY / "grafana/dashboards/nextq.json").read_text())["panels"]
QUERIES = " ".join(each["expr"] for each in [*RULES, *(t for panel in PANELS for t in panel["targets"])])


def test_queries_name_only_what_the_services_export():
    for service in (Service.ORCHESTRATOR, Service.RETRIEVER):
        importlib.import_module(f"services.{service}.server")
    endings = {"counter": "_total", "histogram": "_bucket"}
    exported = {family.name + endings.get(family.type, "") for family in REGISTRY.collect()}
    recorded = {rule["record"] for rule in RULES if "record" in rule}
    methods = quiz_pb2.DESCRIPTOR.services_by_name["QuizService"].methods_by_name

    assert set(re.findall(r"[\w:]*nextq[_:][\w:]+", QUERIES)) - exported - recorded == set()
    assert set(re.findall(r'method="([^"]+)"', QUERIES)) <= {f"/nextq.v1.QuizService/{m}" for m in methods}


def test_prometheus_scrapes_every_service():
    [job] = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())["scrape_configs"]

    assert [(*each["names"], each["port"]) for each in job["dns_sd_configs"]] == [
        (service, Settings().metrics_port + service.port_offset) for service in Service
    ]


def test_alerts_fire_for_faults_and_not_for_callers_mistakes():
    result = run("promtool", "test", "rules", Path(__file__).with_name("alerts.yml"))

    assert result.returncode == 0, result.stdout + result.stderr
