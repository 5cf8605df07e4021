"""TLS handshakes with a loopback server whose certificate is signed by a temporary authority."""

import os
import ssl
import subprocess
import sys

import pytest

from geotagger_desktop.net.client import HttpClient, NetworkError


@pytest.fixture(autouse=True)
def _clear_network_variables(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy") or name.startswith("SSL_CERT_")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="module")
def certificate_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("certificates")

    def create_certificate(name, *options):
        key_options = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc", "-keyout", f"{name}.key"]
        command = ["openssl", "req", "-x509", *key_options, "-subj", f"/CN={name}", "-out", f"{name}.pem", *options]
        subprocess.run(command, cwd=directory, check=True, capture_output=True)

    create_certificate("authority", "-addext", "keyUsage=critical,keyCertSign")
    extensions = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
    create_certificate("server", "-CA", "authority.pem", "-CAkey", "authority.key", *extensions)
    return directory


@pytest.fixture
def https_url(file_server, certificate_directory):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate_directory / "server.pem", certificate_directory / "server.key")

    def accept_tls_connection():
        connection, address = file_server.socket.accept()
        return context.wrap_socket(connection, server_side=True), address

    file_server.get_request, file_server.content = accept_tls_connection, b"content"
    return file_server.url.replace("http:", "https:")


@pytest.mark.skipif(sys.platform != "linux", reason="only the Linux trust store is a file that a test can redirect")
def test_authority_in_system_trust_store_is_trusted(https_url, certificate_directory, monkeypatch):
    # Without OpenSSL's default paths, truststore loads the distribution's bundle from a list of known paths.
    verify_paths = ssl.get_default_verify_paths()._replace(cafile=None, capath=None)
    monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: verify_paths)
    monkeypatch.setattr("truststore._openssl._CA_FILE_CANDIDATES", [str(certificate_directory / "authority.pem")])
    with HttpClient() as client:
        assert client.get_bytes(https_url) == b"content"


def test_authority_in_ssl_cert_file_is_trusted(https_url, certificate_directory, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate_directory / "authority.pem"))
    with HttpClient() as client:
        assert client.get_bytes(https_url) == b"content"


def test_unknown_authority_is_rejected(https_url, file_server):
    with HttpClient() as client, pytest.raises(NetworkError, match="certificate"):
        client.get(https_url)
    assert not file_server.requests
