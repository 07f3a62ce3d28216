"""A chat's address, and one message to it. Apprise is imported only where there is a receiver."""

import logging
from urllib.parse import parse_qsl, urlencode, urlsplit

from judge.errors import InputError

MAX_URL = 2000
_TIMEOUT_S = 30
# These act on the server itself, as a desktop's notice or a line in its log does.
_LOCAL = {"blink1", "dbus", "gio", "glib", "gnome", "kde", "macosx", "qt", "syslog", "windows"}
_FILE_OPTIONS = ("template", "keyfile", "pgp", "subfile", "cert", "storage")

# Its messages go to the desk, and can hold an address's secret.
logging.getLogger("apprise").propagate = False


def read_address(typed: str) -> tuple[str, str]:
    """The address for Apprise, and a title without its secret. A webhook that is new to it gets JSON."""
    from apprise import Apprise

    url = typed.strip().strip("<>\"'")
    if len(url) > MAX_URL:
        raise InputError(f"The address is too long: the limit is {MAX_URL:,} characters.")
    try:
        parts = urlsplit(url)
        query, host = parse_qsl(parts.query, keep_blank_values=True), parts.hostname
    except ValueError:
        raise InputError("That is not a web address. Paste the whole of the webhook's.") from None
    is_web = parts.scheme in ("http", "https")
    if parts.scheme in _LOCAL or (
        not is_web and any(key.lower().startswith(_FILE_OPTIONS) for key, _ in query)
    ):
        raise InputError("An address cannot name a file or a program on the server.")
    service = Apprise.instantiate(url) if not is_web or "template" not in dict(query) else None
    if not service and is_web and host:
        scheme, passed_on = parts.scheme.replace("http", "json"), [(f"-{key}", value) for key, value in query]
        url = parts._replace(scheme=scheme, query=urlencode(passed_on), fragment="").geturl()
        service = Apprise.instantiate(url)
    if not service:
        raise InputError(
            "That is neither a webhook's address, which starts with https://, nor one of Apprise's."
        )
    return url, f"{service.service_name}, at {host}" if is_web else str(service.service_name)


def send(url: str, title: str, text: str) -> str:
    """Returns why it failed, if it did."""
    from apprise import Apprise, AppriseAsset

    service = Apprise(url, asset=AppriseAsset(app_id="judge", image_url_mask="", image_url_logo=""))
    with service.notify(text, title, body_format="text", timeout=_TIMEOUT_S) as result:
        reasons = [each.message for each in result.logs()]
        return "" if result else (reasons[-1] if reasons else "It gave no answer.")[:300]
