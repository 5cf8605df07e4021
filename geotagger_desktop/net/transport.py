"""Proxy and certificate settings from the environment and the operating system."""

import ipaddress
import os
import ssl
from contextlib import suppress
from urllib.request import getproxies, proxy_bypass_environment  # type: ignore[attr-defined]

import httpx
import truststore
from socksio import ProtocolError

from geotagger_desktop.model.errors import format_error


class EnvironmentTransport(httpx.BaseTransport):
    """Selects the proxy for each request, so that an invalid setting fails only the requests that depend on it."""

    def __init__(self) -> None:
        self._proxies = getproxies()
        self._transports: dict[str, httpx.HTTPTransport] = {}

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        scheme = request.url.scheme
        proxy_key = scheme if self._proxies.get(scheme) else "all"
        proxy_url = "" if is_proxy_bypassed(request.url, self._proxies.get("no", "")) else self._proxies.get(proxy_key)
        cache_key = f"{scheme} {proxy_url}"
        if cache_key not in self._transports:
            proxy = _parse_proxy(proxy_url, f"{proxy_key.upper()}_PROXY") if proxy_url else None
            context = _create_ssl_context() if scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            self._transports.setdefault(cache_key, httpx.HTTPTransport(verify=context, proxy=proxy))
        try:
            return self._transports[cache_key].handle_request(request)
        except ProtocolError as error:
            raise httpx.ProxyError(f"the proxy in {proxy_key.upper()}_PROXY does not answer in SOCKS5") from error

    def close(self) -> None:
        for transport in self._transports.values():
            transport.close()


def is_proxy_bypassed(url: httpx.URL, no_proxy: str) -> bool:
    """Return True if `no_proxy` lists the host of `url` by domain, address or CIDR network."""
    for pattern in no_proxy.replace(",", " ").split():
        with suppress(ValueError):
            if ipaddress.ip_address(url.host) in ipaddress.ip_network(pattern.strip("[]"), strict=False):
                return True
        domain = pattern.rpartition("://")[2].removeprefix("*.")
        if proxy_bypass_environment(url.netloc.decode(), {"no": domain}):
            return True
    return False


def _parse_proxy(proxy_url: str, variable_name: str) -> httpx.Proxy:
    """Parse a proxy variable. The error omits its value, which may contain a password."""
    scheme, _, address = proxy_url.strip().rpartition("://")
    scheme = {"": "http", "socks": "socks5"}.get(scheme.lower(), scheme)  # GNOME writes socks:// for SOCKS5.
    try:
        url = httpx.URL(f"{scheme}://{address}")
        is_tls = url.scheme == "https"
        return httpx.Proxy(url, ssl_context=_create_ssl_context() if is_tls else None)
    except (ValueError, httpx.InvalidURL) as error:
        raise httpx.ProxyError(f"{variable_name} is not a valid http://, https:// or socks5:// URL") from error


def _create_ssl_context() -> ssl.SSLContext:
    """Trust SSL_CERT_FILE or SSL_CERT_DIR if one is set, and otherwise the system's trust store."""
    if certificate_file := os.environ.get("SSL_CERT_FILE"):
        try:
            return ssl.create_default_context(cafile=certificate_file)
        except OSError as error:
            raise httpx.ConnectError(f"cannot load SSL_CERT_FILE {certificate_file}: {format_error(error)}") from error
    if certificate_directory := os.environ.get("SSL_CERT_DIR"):
        if not any(map(os.path.isdir, certificate_directory.split(os.pathsep))):
            raise httpx.ConnectError(f"SSL_CERT_DIR {certificate_directory} is not a directory")
        return ssl.create_default_context(capath=certificate_directory)
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
