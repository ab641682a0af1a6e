"""The certificate of the public ports. A renewed one is picked up by the next connection."""

import logging
import ssl
from pathlib import Path

import grpc

from shared.errors import Invalid
from shared.settings import Settings

log = logging.getLogger(__name__)


class Certificate:
    def __init__(self, settings: Settings) -> None:
        if not (settings.tls_cert and settings.tls_key):
            raise Invalid("TLS needs both NEXTQ_TLS_CERT and NEXTQ_TLS_KEY.")
        self._chain_file, self._key_file = Path(settings.tls_cert), Path(settings.tls_key)
        self._pair = (b"", b"")
        self._load()

    def for_grpc(self) -> grpc.ServerCredentials:
        def latest() -> grpc.ServerCertificateConfiguration | None:
            return grpc.ssl_server_certificate_configuration([self._pair]) if self._renewed() else None

        first = grpc.ssl_server_certificate_configuration([self._pair])
        # None means "unchanged", which the stubs do not know.
        return grpc.dynamic_ssl_server_credentials(first, latest)  # type: ignore[arg-type]

    def for_http(self) -> ssl.SSLContext:
        def use_latest(connection: ssl.SSLSocket | ssl.SSLObject, *_: object) -> None:
            self._renewed()
            connection.context = self._context

        self._context.sni_callback = use_latest
        return self._context

    def _renewed(self) -> bool:
        try:
            return self._load()
        except Invalid as error:
            # A renewal writes two files, and a connection may come between them.
            log.warning("keeping the last certificate", extra={"fields": {"reason": str(error)}})
            return False

    def _load(self) -> bool:
        try:
            pair = (self._key_file.read_bytes(), self._chain_file.read_bytes())
            if pair == self._pair and all(pair):
                return False
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            context.load_cert_chain(self._chain_file, self._key_file, password="")
        except ssl.SSLError:
            raise Invalid(
                f"{self._chain_file} must be a PEM certificate, and {self._key_file} its key, with no password."
            ) from None
        except OSError as error:
            raise Invalid(f"The TLS file {error.filename} cannot be read: {error.strerror}.") from None
        self._pair, self._context = pair, context
        return True
