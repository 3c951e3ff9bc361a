"""Keep other sites from using the server through the user's browser, and the page from loading anything."""

import base64
import hashlib
import ipaddress
import re
import socket

from flask import Request
from werkzeug.exceptions import Forbidden

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::[0-9]{1,5})?")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def check_request(request: Request, listening_on: str) -> None:
    """Refuse a foreign Host (DNS rebinding) and a foreign Origin (cross-site request forgery)."""
    host = request.headers.get("Host", "").lower()
    match = _HOST.fullmatch(host)
    if not match or not _is_ours(match[1] or match[2], listening_on.lower()):
        raise Forbidden("this server does not answer to that host name; use the address that dihydro printed")
    if request.headers.get("Origin", f"http://{host}").lower() != f"http://{host}":
        raise Forbidden("requests from other web sites are refused; use the address that dihydro printed")


def _is_ours(name: str, listening_on: str) -> bool:
    if name in (*_LOOPBACK, listening_on):
        return True
    if listening_on not in ("0.0.0.0", "::"):
        return False
    try:
        ipaddress.ip_address(name)  # no site can take an address over, as it can a name
    except ValueError:
        return name == socket.gethostname().lower()
    return True


def security_headers(blank_page: str) -> dict[str, str]:
    """Give headers that allow only the style and the script of the blank page to run."""

    def hashed(tag: str) -> str:
        (content,) = re.findall(f"<{tag}>(.*?)</{tag}>", blank_page, re.DOTALL)
        return f"{tag}-src 'sha256-{base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()}'"

    policy = [
        "default-src 'none'",
        hashed("style"),
        hashed("script"),
        "img-src data:",
        "connect-src 'self'",
        "form-action 'self'",
        "base-uri 'none'",
        "frame-ancestors 'none'",
    ]
    return {
        "Content-Security-Policy": "; ".join(policy),
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "same-origin",  # under no-referrer our own form would send `Origin: null`
        "Cross-Origin-Resource-Policy": "same-origin",
        "Cache-Control": "no-store",
    }
