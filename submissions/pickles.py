"""Advice for a Python bot whose pickle names a class that it cannot find."""

import re
from pathlib import Path

from submissions.values import Attachment, Source

ADVICE = (
    "\nA pickle holds only the names of a class and its module, so the bot must import that class by the same"
    " name. Define it in one of the bot's files, and train from inside the bot's folder: with"
    " `from model import Policy`, and not `from mybot.model import Policy`."
)


def lacks_a_class(source: Source, complaint: str) -> bool:
    """Whether a pickle names a class that the bot lacks, or a module by a folder that the bot is not in."""
    if re.search(r"Can't get attribute '\w+' on <module", complaint):
        return True
    missing = re.search(r"No module named '(\w+)'", complaint)
    if not missing or not re.search(r"\b(pickle|joblib|torch)\.loads?\(", complaint):
        return False
    modules = [Path(name).stem for name in source.files if name.endswith(".py")]
    names = [f"{missing[1]}.{module}".encode() for module in modules]
    starts = [*source.files.values(), *(_start_of(each) for each in source.attachments.values())]
    return any(name in start for name in names for start in starts)


def _start_of(attachment: Attachment) -> bytes:
    with attachment.open() as file:
        return file.read(1 << 20)
