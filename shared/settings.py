"""Every setting, defined once. Each is a `NEXTQ_*` variable and a flag of `nextq serve`."""

import os
from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import msgspec
from msgspec import Meta
from platformdirs import user_cache_dir, user_data_dir

from shared.errors import Invalid

LOOPBACK = "127.0.0.1"


class Service(StrEnum):
    """The servers, in the order of their ports."""

    ORCHESTRATOR = "orchestrator"
    RETRIEVER = "retriever"
    SIMILARITY_SCORER = "similarity-scorer"
    READER = "reader"
    READER_FAILURE_CLASSIFIER = "reader-failure-classifier"
    QUESTION_GENERATOR = "question-generator"
    WEB = "web"

    @property
    def port_offset(self) -> int:
        return list(Service).index(self)

    @property
    def is_public(self) -> bool:
        return self in (Service.ORCHESTRATOR, Service.WEB)


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    host: Annotated[str, Meta(description="Address to listen on.")] = LOOPBACK
    port: Annotated[
        int, Meta(ge=1, le=65500, description="The public port. The other services take the next ones.")
    ] = 7470
    metrics_port: Annotated[
        int, Meta(ge=0, le=65500, description="First Prometheus port, one per service. 0 turns metrics off.")
    ] = 7480
    service_host: Annotated[
        str,
        Meta(
            description="Where services find each other: a name, in which {service} stands for a service's, "
            "or IPv4 addresses with commas."
        ),
    ] = LOOPBACK
    public_url: Annotated[
        str,
        Meta(
            pattern=r"^(https?://[^/?#@\s]+/?)?$",
            description="Where learners reach the web pages, such as https://quiz.example.edu.",
        ),
    ] = ""
    allowed_origins: Annotated[
        str, Meta(description="Sites whose pages may call the HTTP API, separated by commas, or *.")
    ] = ""
    tls_cert: Annotated[
        str, Meta(description="A PEM certificate chain. With it, both public ports take only TLS.")
    ] = ""
    tls_key: Annotated[str, Meta(description="The certificate's PEM private key.")] = ""
    redis_url: Annotated[
        str, Meta(description="Redis or Valkey to use. Without it, `nextq serve` runs a private one.")
    ] = ""
    redis_cluster: Annotated[bool, Meta(description="The Redis URL is a node of a Redis Cluster.")] = False
    data_dir: Annotated[str, Meta(description="Folder for keys and the private Redis's data.")] = (
        user_data_dir("nextq")
    )
    cache_dir: Annotated[str, Meta(description="Folder for built models. Safe to delete.")] = user_cache_dir(
        "nextq"
    )
    model_dir: Annotated[
        str, Meta(description="Folder of base models, as OWNER/NAME, used before Hugging Face.")
    ] = ""
    weights_dir: Annotated[
        str, Meta(description="Folder of weights from `nextq train`, used before the shipped ones.")
    ] = ""
    word_vectors: Annotated[
        str, Meta(description="A word2vec or GloVe file for the word-level score, in place of ours.")
    ] = ""
    second_reader: Annotated[
        Literal["careful", "memory"],
        Meta(
            description="Who reads when the fast reader is in doubt: careful, or memory (the story memory)."
        ),
    ] = "careful"
    max_failure: Annotated[
        float, Meta(gt=0, lt=1, description="An answer likelier than this to be wrong is not shown.")
    ] = 0.2
    teacher_key: Annotated[
        str,
        Meta(
            description="The teacher key, or several with commas. Without it, one is made in the data folder."
        ),
    ] = ""
    suite_key: Annotated[
        str, Meta(description="The key that services show each other. Made the same way.")
    ] = ""
    threads: Annotated[int, Meta(ge=1, le=256, description="Model threads in each service.")] = min(
        os.cpu_count() or 1, 4
    )
    max_calls: Annotated[
        int, Meta(ge=1, description="Calls in progress in one service, past which it refuses new ones.")
    ] = 256
    rate_limit: Annotated[
        int, Meta(ge=1, description="Calls a second that one learner may keep up, on each replica.")
    ] = 20
    log_level: Annotated[
        Literal["debug", "info", "warning", "error"], Meta(description="debug, info, warning or error.")
    ] = "info"

    @classmethod
    def load(cls, flags: Mapping[str, Any] | None = None) -> Self:
        """Read the environment; flags that were given win over it."""
        given = {name: os.environ.get(variable(name)) for name in cls.__struct_fields__}
        given |= {name: value for name, value in (flags or {}).items() if value is not None}
        try:
            return msgspec.convert({k: v for k, v in given.items() if v not in (None, "")}, cls, strict=False)
        except msgspec.ValidationError as error:
            problem, _, name = str(error).partition(" - at `$.")
            raise Invalid(f"The setting {variable(name.rstrip('`'))} is not valid: {problem}.") from None

    def environment(self) -> dict[str, str]:
        """The environment in which a child process loads these same settings."""
        return {**os.environ, **{variable(k): str(v) for k, v in msgspec.structs.asdict(self).items()}}

    def address(self, service: Service) -> str:
        """Where other services call `service`."""
        hosts = self.service_host.replace("{service}", service).split(",")
        addresses = [join_address(host.strip(), self.inner_port(service)) for host in hosts]
        return f"ipv4:{','.join(addresses)}" if len(hosts) > 1 else addresses[0]

    @property
    def has_tls(self) -> bool:
        return bool(self.tls_cert or self.tls_key)

    def inner_port(self, service: Service) -> int:
        """The port for calls from inside the suite.

        With TLS, the orchestrator opens a plain one after the last service's: its certificate does not name
        its address inside the suite, and Kubernetes' probes cannot speak TLS.
        """
        is_extra = service is Service.ORCHESTRATOR and self.has_tls
        return self.port + (len(Service) if is_extra else service.port_offset)

    @property
    def inner_host(self) -> str:
        """Where that plain port listens: off the network, unless the services are on other hosts."""
        return LOOPBACK if self.service_host == LOOPBACK else self.host

    def weights(self, shipped: Path) -> Path:
        """The user's retrained copy of a shipped weights file, if there is one."""
        retrained = Path(self.weights_dir, shipped.name)
        return retrained if self.weights_dir and retrained.exists() else shipped


def variable(setting: str) -> str:
    return f"NEXTQ_{setting.upper()}"


def join_address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
