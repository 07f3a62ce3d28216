"""The one catalogue of what can go wrong with a bot, with advice for its owner."""

from typing import NamedTuple


class Verdict(NamedTuple):
    title: str
    advice: str


CUT_SHORT = "cut_short"
UNANSWERED = "unanswered"
ENDED_EARLY = "The program ended before the tester was done."  # how such a fault's detail begins
NO_TIME_TO_START = (
    "It did not start in time. It had {start_s:g} s of CPU time for starting, which is the setting start_s,"
    " and {answer_s:.3g} s for its first answer."
)
NO_MEMORY_TO_START = (
    "It ran out of memory before its first answer. It had {memory_mb} MB, which is the setting memory_mb."
)
_ADVICE_ON_STARTING = (
    "If its libraries or its model need more, load less, or ask the organizer to raise that setting."
    " At home, --set changes it."
)

VERDICTS = {
    "ok": Verdict("Fine", ""),
    "timeout": Verdict(
        "Out of time",
        "Only CPU time counts, over all threads. Look for a loop that never ends, or search less.",
    ),
    "memory": Verdict("Out of memory", "Look for a list that grows without end, or use a smaller table."),
    "crash": Verdict("Crashed", "Look at its error and its log."),
    "invalid_move": Verdict(
        "Invalid move",
        "Compare the answer with the rules, letter for letter. In a program, debug text belongs on stderr.",
    ),
    "idle": Verdict(
        "Silent",
        "It was waiting, not thinking. End each answer with a newline and flush stdout, and do not read"
        " more input than you were sent.",
    ),
    "output_limit": Verdict("Too much output", "Write only your answers to stdout, and keep files small."),
    "forbidden": Verdict(
        "Forbidden act",
        "A bot has no network, no other processes, and no files but its own. Keep files in its working"
        " folder, which is also its TMPDIR.",
    ),
    "build_failed": Verdict("Did not build", "Mend the first error in the message, and submit again."),
    UNANSWERED: Verdict("Unanswered", "A case earns nothing until you upload a valid answer to it."),
    CUT_SHORT: Verdict("Cut short", "Trial games are kept short. This is no fault of the bot's."),
}


def advice_on(verdict: str, move: int, detail: str) -> str:
    if detail.startswith(ENDED_EARLY):
        return "Read all that the tester sends, and keep answering until the case is over."
    advice = VERDICTS[verdict].advice
    if any(detail.startswith(each.partition("{")[0]) for each in (NO_TIME_TO_START, NO_MEMORY_TO_START)):
        return f"{advice} {_ADVICE_ON_STARTING}"
    if verdict == "crash" and move == 1:
        advice += " Check the first move, when there is no history yet."
    return advice
