"""A chat's address, and one message to it. Apprise is imported only where there is a receiver."""

import logging
import re
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from judge.errors import InputError

MAX_URL = 2000
_TIMEOUT_S = 30
# Services that act on the server itself, such as a desktop's notice or a line in its log.
_LOCAL = {"blink1", "dbus", "gio", "glib", "gnome", "kde", "macosx", "qt", "syslog", "windows"}
_FILE_OPTIONS = ("template", "keyfile", "pgp", "subfile", "cert", "storage")
# Discord's webhooks have several spellings, and Apprise knows the usual one.
_DISCORD = re.compile(r"^https://(\w+\.)?discord(app)?\.com/api/(v\d+/)?webhooks/")
_LIST_ITEM = re.compile(r"\s*([-*]|\d+\.) ")
# Apprise gives the HTTP status only in its log. These statuses blame the message, and not the address.
_BAD_MESSAGE = re.compile(r"error=(400|413|415|422)\b")

# Apprise's messages go to the desk, and can hold an address's secret.
logging.getLogger("apprise").propagate = False


class Delivery(NamedTuple):
    error: str = ""  # empty if the message was delivered
    is_refused: bool = False  # sending this message again would not help


def read_address(typed: str) -> tuple[str, str]:
    """The address for Apprise, and a title without its secret.

    A webhook that is unknown to Apprise gets JSON.
    """
    from apprise import Apprise

    url = _DISCORD.sub("https://discord.com/api/webhooks/", typed.strip().strip("<>\"'"))
    if len(url) > MAX_URL:
        raise InputError(f"The address is too long: the limit is {MAX_URL:,} characters.")
    try:
        parts = urlsplit(url)
        query = parse_qsl(parts.query, keep_blank_values=True)
        host = parts.hostname
    except ValueError:
        raise InputError("That is not a web address. Paste the whole of the webhook's.") from None
    is_web = parts.scheme in ("http", "https")
    if parts.scheme in _LOCAL or (
        not is_web and any(key.lower().startswith(_FILE_OPTIONS) for key, _ in query)
    ):
        raise InputError("An address cannot name a file or a program on the server.")
    service = Apprise.instantiate(url) if not is_web or "template" not in dict(query) else None
    if not service and is_web and host:
        scheme = parts.scheme.replace("http", "json")
        passed_on = [(f"-{key}", value) for key, value in query]
        url = parts._replace(scheme=scheme, query=urlencode(passed_on), fragment="").geturl()
        service = Apprise.instantiate(url)
    if not service:
        raise InputError(
            "That is neither a webhook's address, which starts with https://, nor one of Apprise's."
        )
    return url, f"{service.service_name}, at {host}" if is_web else str(service.service_name)


def _for_teams(text: str) -> str:
    """A text as Microsoft Teams needs it.

    Teams starts a new line only after a blank one, except between the items of a list.
    """
    lines = [line for line in text.splitlines() if line.strip()]
    joined = lines[0]
    for above, line in pairwise(lines):
        is_in_list = _LIST_ITEM.match(above) and _LIST_ITEM.match(line)
        joined += f"\r{line}" if is_in_list else f"\n\n{line}"
    return joined


def send(url: str, title: str, text: str) -> Delivery:
    """Sends one message. A text that is too long for the service is sent in parts."""
    from apprise import Apprise, AppriseAsset, OverflowMode
    from apprise.plugins.discord import NotifyDiscord
    from apprise.plugins.workflows import NotifyWorkflows

    asset = AppriseAsset(app_id="judge", image_url_mask="", image_url_logo="")
    service = Apprise.instantiate(url, asset=asset)
    if not service:
        return Delivery("This address is no longer understood. Remove it, and add it again.")
    if isinstance(service, NotifyDiscord):  # Apprise ignores Discord's own name for this option
        service.thread_id = dict(parse_qsl(urlsplit(url).query)).get("thread_id", service.thread_id)
    body_format = "text"
    if isinstance(service, NotifyWorkflows):
        # Apprise would escape plain text with backslashes, which Teams shows. Any of our texts fits whole.
        text = _for_teams(text)
        body_format = "markdown"
    elif service.overflow_mode == OverflowMode.UPSTREAM:
        service.overflow_mode = OverflowMode.SPLIT
    sender = Apprise(service, asset=asset)
    with sender.notify(text, title, body_format=body_format, timeout=_TIMEOUT_S) as result:
        if result:
            return Delivery()
        reasons = [each.message for each in result.logs()] or ["It gave no answer."]
    return Delivery(reasons[-1][:300], is_refused=bool(_BAD_MESSAGE.search(reasons[-1])))
