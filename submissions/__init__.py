"""From uploaded bytes to a runnable program.

read_upload -> Source      decodes, unpacks and finds the entry point; runs nothing
Workshop.build -> Program  compiles in the sandbox, once per content
"""

from submissions.builds import Program, Workshop
from submissions.sources import read_command, read_path, read_upload
from submissions.values import (
    Attachment,
    BuildFailure,
    BuildPlan,
    CutShort,
    Provisions,
    Refusal,
    Source,
    Undecided,
    Wiring,
)

__all__ = [
    "Attachment",
    "BuildFailure",
    "BuildPlan",
    "CutShort",
    "Program",
    "Provisions",
    "Refusal",
    "Source",
    "Undecided",
    "Wiring",
    "Workshop",
    "read_command",
    "read_path",
    "read_upload",
]
