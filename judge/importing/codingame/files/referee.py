"""Stands between judge and a CodinGame referee, which is the command `engine`.

Usage: referee.py sdk|brutaltester, with what is known of the game in engine.json.

The engine starts no bot and keeps no time. It says what to send to a seat and how many lines to read,
and judge does that on its CPU clock.
"""

import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

JAVA_OPTIONS = (
    "--add-opens=java.base/java.lang=ALL-UNNAMED",  # Guice 4 needs it from Java 16 on
    "-XX:TieredStopAtLevel=1",  # a match is too short to gain by the second compiler
    "-Dguice_include_stack_traces=OFF",  # they slow its start
    "-Djava.awt.headless=true",
    # The SDK logs what bots say, and an old Log4j would act on that.
    "-Dorg.apache.commons.logging.LogFactory=org.apache.commons.logging.impl.LogFactoryImpl",
    "-Dorg.apache.commons.logging.Log=org.apache.commons.logging.impl.NoOpLog",
)
# Java's Scanner ends a line at these too, so a bot could answer for the next seat.
OTHER_LINE_ENDS = re.compile("[\r\x85\u2028\u2029]")
MAX_CAPTION_CHARS = 1000
SHOWN_LINES = 6


def say(**line: Any) -> None:
    print(json.dumps(line), flush=True)


def ask(seat: int, sent: list[str], count: int, limit_s: float) -> tuple[list[str] | None, float]:
    """Returns exactly `count` lines of a bot, or None if it has failed; and its CPU time, if that is read."""
    text = "".join(f"{line}\n" for line in sent)
    say(ask=[{"seat": seat, "text": text, "lines": count, "limit_s": min(max(limit_s, 0.001), 3600)}])
    answer = json.loads(input())
    if "fault" in answer:
        return None, 0.0
    lines = OTHER_LINE_ENDS.sub(" ", answer["move"]).split("\n")
    return (lines + [""] * count)[:count], answer.get("cpu_s", 0.0)


def as_moves(seat: int, lines: list[str] | None) -> list[str]:
    return [f"Seat {seat + 1}: {line[:300]}" for line in lines or ["(no answer)"]]


class EngineEnded(Exception):
    pass


class EngineProcess:
    def __init__(self, main_class: str, properties: dict[str, Any]) -> None:
        options = [*JAVA_OPTIONS, *(f"-D{key}={value}" for key, value in properties.items())]
        self._log = Path("engine.log")
        self._log_read = 0
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                ["engine", main_class],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
                errors="replace",
                env={**os.environ, "JDK_JAVA_OPTIONS": " ".join(options)},
            )

    def write(self, *lines: str) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):  # it has ended, and its last lines are still to be read
            self._process.stdin.write("".join(f"{line}\n" for line in lines))
            self._process.stdin.flush()

    def read(self) -> str:
        assert self._process.stdout
        if line := self._process.stdout.readline():
            return line.removesuffix("\n")
        self._process.wait()
        raise EngineEnded

    def new_log_lines(self) -> list[str]:
        with self._log.open("rb") as log:
            log.seek(self._log_read)
            whole_lines, newline, _ = log.read().rpartition(b"\n")
        self._log_read += len(whole_lines + newline)
        lines = whole_lines.decode(errors="replace").split("\n")
        return [line for line in lines if line and "Picked up JDK_JAVA_OPTIONS" not in line]


def give_up(log: list[str]) -> NoReturn:
    """Ends with the cause of the engine's failure, which a long trace would hide."""
    text = "\n".join(log)
    if lacking := re.findall(r"ClassNotFoundException: ([\w.$]+)", text):
        sys.exit(f"The game's jars lack the class {lacking[-1]}. Put the jar that has it in engine/jars.")
    causes = [number for number, line in enumerate(log) if re.match(r"\S.*(Exception|Error)\b", line)]
    start = causes[-1] if causes else -SHOWN_LINES
    sys.exit("\n".join(["CodinGame's referee failed:", *log[start:][:SHOWN_LINES]]))


class SdkMatch:
    """The protocol of the SDK's RefereeMain. A message is a line `[[NAME] n]`, and n more."""

    MAIN_CLASS = "com.codingame.gameengine.core.RefereeMain"
    MAX_ANSWER_BYTES = 10_000  # as in the SDK's runner
    HEADER = re.compile(r"\[\[(\w+)\] ?(\d+)\]")
    COLOUR = re.compile(r"¤[A-Z]+¤|§[A-Z]+§")
    RED_TEXT = re.compile(r"¤RED¤(.*?)§RED§", re.DOTALL)
    NAME = re.compile(r"\$(\d)\b")
    # The protocol has no message for an illegal move. Games say it in a tooltip or in red, as they also
    # say that a player has lost fairly. These words tell the two apart.
    REFUSAL = re.compile(
        r"invalid|illegal|unrecogni[sz]ed|unknown|malformed|incorrect|expected|disqualif|forbidden"
        r"|not (a )?valid|not allowed|(bad|wrong) (command|action|input|output|move)|time ?out|in time",
        re.IGNORECASE,
    )

    def __init__(self, table: dict[str, Any], facts: dict[str, Any]) -> None:
        self._seats: int = table["seats"]
        self._seed: int = table["seed"]
        self._settings = table["settings"]
        self._facts = facts
        properties = {
            "judge.seed": self._seed,
            "game.mode": "solo" if facts["cases"] else "multi",
            "league.level": self._settings.get("league", 1),
        }
        self.engine = EngineProcess(self.MAIN_CLASS, properties)
        self._wants_times = False
        self._moves: list[str] = []  # since the last frame
        self._failed: set[int] = set()
        # By seat, what the game has said of it since its last answer.
        self._tooltips: dict[int, list[str]] = {}
        self._red_texts: dict[int, list[str]] = {}

    def play(self) -> None:
        self._send("INIT", str(self._seats), *self._opening_lines())
        while True:
            turn = self._read_turn()
            if "MONITORING" in turn and not self._wants_times:
                self._wants_times = True
                say(clock={})
            self._show(turn)
            if "SCORES" in turn:
                self._finish(turn)
                return
            self._pass_on(turn)

    def _opening_lines(self) -> list[str]:
        if cases := self._facts["cases"]:
            case: str = cases[(self._seed - 1) % len(cases)]
            return case.rstrip("\n").split("\n")
        seed = self._seed % 2 ** self._facts["seed_bits"]
        return [*self._settings["parameters"].split(), f"seed={seed}"]

    def _send(self, name: str, *lines: str) -> None:
        self.engine.write(f"[[{name}] {len(lines)}]", *lines)

    def _read_turn(self) -> dict[str, list[str]]:
        self._send("GET_GAME_INFO")
        turn: dict[str, list[str]] = {}
        while "SCORES" not in turn and not {"NEXT_PLAYER_INPUT", "NEXT_PLAYER_INFO"} <= turn.keys():
            if header := self.HEADER.fullmatch(self.engine.read().strip()):
                turn[header[1]] = [self.engine.read() for _ in range(int(header[2]))]
            if "FAIL" in turn:
                give_up(turn["FAIL"])
        return turn

    def _pass_on(self, turn: dict[str, list[str]]) -> None:
        seat, count, limit_ms = map(int, turn["NEXT_PLAYER_INFO"][:3])
        sent = turn["NEXT_PLAYER_INPUT"]
        factor = self._settings["time_factor"]
        lines: list[str] | None = []
        cpu_s = 0.0
        if count:
            limit_s = min(limit_ms / 1000 * factor, self._settings["longest_answer_s"])
            lines, cpu_s = ask(seat, sent, count, limit_s)
            self._moves += as_moves(seat, lines)
            self._tooltips[seat] = []
            self._red_texts[seat] = []
        elif sent:
            say(tell=seat, text="".join(f"{line}\n" for line in sent))
        if lines and len("\n".join(lines).encode(errors="replace")) >= self.MAX_ANSWER_BYTES:
            say(invalid=seat, reason=f"An answer must be shorter than {self.MAX_ANSWER_BYTES:,} bytes.")
            lines = None
        if lines is None:
            self._failed.add(seat)
            self._send("SET_PLAYER_TIMEOUT")
        elif self._wants_times:
            self._send("SET_PLAYER_OUTPUT", str(int(cpu_s / factor * 1000)), *lines)
        else:
            self._send("SET_PLAYER_OUTPUT", *lines)

    def _show(self, turn: dict[str, list[str]]) -> None:
        summary = "\n".join(turn.get("SUMMARY") or turn.get("INFOS", []))
        self._note_complaints(summary, turn.get("TOOLTIP", []))
        view = "\n".join(turn.get("VIEW", []))
        if view.startswith("INTERMEDIATE_FRAME"):  # another seat is asked in the same turn
            return
        sentences = filter(None, self.NAME.sub(r"{\1}", self.COLOUR.sub("", summary)).split("\n"))
        frame = {"caption": " · ".join(sentences)[:MAX_CAPTION_CHARS], "text": "\n".join(self._moves)}
        if self._facts["has_viewer"]:
            frame["view"] = view
        say(show=frame)
        self._moves = []

    def _note_complaints(self, summary: str, tooltip_lines: list[str]) -> None:
        message: list[str] = []  # a tooltip is its text, and then its seat on a line
        for line in tooltip_lines:
            if message and line in map(str, range(self._seats)):
                self._tooltips.setdefault(int(line), []).append(" ".join(message))
                message = []
            else:
                message.append(line)
        for text in self.RED_TEXT.findall(summary):
            named = self.NAME.search(text)
            if named or self._seats == 1:
                self._red_texts.setdefault(int(named[1]) if named else 0, []).append(text)

    def _finish(self, turn: dict[str, list[str]]) -> None:
        given = {int(line.split()[0]): int(line.split()[1]) for line in turn["SCORES"]}
        scores: list[float] = [given[seat] for seat in range(self._seats)]
        for seat in sorted(set(range(self._seats)) - self._failed):
            self._report_refusal(seat, scores[seat])
        if criterion := self._facts["criterion"]:
            measures = json.loads("".join(turn.get("METADATA", [])) or "{}")
            is_solved = scores[0] > 0 and criterion in measures
            scores = [float(measures[criterion]) if is_solved else -1]
        say(scores=scores)

    def _report_refusal(self, seat: int, score: float) -> None:
        """Tells a bot's owner if its last move put it out of the game."""
        tooltips = self._tooltips.get(seat, [])
        red_texts = self._red_texts.get(seat, [])
        evidence = tooltips + red_texts if score <= 0 else tooltips
        if any(map(self.REFUSAL.search, evidence)):
            words = self.COLOUR.sub("", "\n".join(dict.fromkeys(tooltips + red_texts)))
            say(invalid=seat, reason=self.NAME.sub(lambda name: f"Seat {int(name[1]) + 1}", words))


class BrutaltesterMatch:
    """cg-brutaltester's older protocol, of lines such as `###Input 0`. It ends with ranks, and no scores."""

    ERROR = re.compile(r"###Error (\d+) ?(.*)")
    READS_A_MOVE = ".handlePlayerOutput("  # the method of CodinGame's older referees that does

    def __init__(self, table: dict[str, Any], facts: dict[str, Any]) -> None:
        self._seats: int = table["seats"]
        self._settings = table["settings"]
        self.engine = EngineProcess(facts["main_class"], {"judge.seed": table["seed"]})
        if facts["takes_seed"]:
            self.engine.write(f"###Seed {table['seed'] % 2**31}")  # cg-brutaltester's seeds are ints
        self._unsent: list[list[str]] = [[] for _ in range(self._seats)]
        self._asked: list[int] = []
        self._failed: list[int] = []  # in order
        self._story: list[str] = []  # of this turn
        self._in_this_turn: set[int] = set()
        self._turn = 0

    def play(self) -> None:
        self.engine.write(f"###Start {self._seats}")
        try:
            places = self._play_to_the_end()
        except EngineEnded:
            log = self.engine.new_log_lines()
            if not self._asked or not any(self.READS_A_MOVE in line for line in log):
                give_up(log)
            cause = next((line for line in log if "Exception" in line), "")
            say(invalid=self._asked[-1], reason=f"The referee could not read the move: {cause}")
            self._fail(self._asked[-1])
            places = []
        self._show_turn()
        say(scores=self._scores(places))

    def _play_to_the_end(self) -> list[str]:
        """Returns the places from the first, each as the digits of its seats."""
        listener: list[str] = []
        while len(self._failed) < max(self._seats - 1, 1):
            line = self.engine.read()
            command, *words = line.split() or [""]
            if command == "###Input":
                listener = self._unsent[self._seat(words[0])]
            elif command == "###Output":
                self._take_notes(self.engine.new_log_lines())
                self._pass_on(self._seat(words[0]), int(words[1]))
            elif command == "###End":
                self._take_notes(self.engine.new_log_lines())
                return words
            elif line.startswith("###Error"):
                self._take_notes([line])
            else:
                listener.append(line)
        return []

    def _seat(self, word: str) -> int:
        if int(word) >= self._seats:
            sys.exit(f"The game has more than {self._seats} seats. Set seats in game.toml.")
        return int(word)

    def _pass_on(self, seat: int, count: int) -> None:
        if not count:
            return
        if seat in self._in_this_turn:
            self._show_turn()
        self._in_this_turn.add(seat)
        limit_s = self._settings["think_s" if seat in self._asked else "first_turn_s"]
        self._asked.append(seat)
        lines, _ = ask(seat, self._unsent[seat], count, limit_s)
        self._unsent[seat].clear()
        self._story += as_moves(seat, lines)
        if lines is None:
            self._fail(seat)
        self.engine.write(*(lines or ["TIMEOUT"] * count))  # the protocol can only be told an illegal move

    def _fail(self, seat: int) -> None:
        if seat not in self._failed:
            self._failed.append(seat)

    def _take_notes(self, log: list[str]) -> None:
        for line in log:
            error = self.ERROR.match(line)
            if error and (seat := self._seat(error[1])) not in self._failed:
                say(invalid=seat, reason=error[2])
                self._story += as_moves(seat, [error[2]])

    def _show_turn(self) -> None:
        self._turn += 1
        say(show={"caption": f"Turn {self._turn}", "text": "\n".join(self._story)})
        self._story = []
        self._in_this_turn.clear()

    def _scores(self, places: list[str]) -> list[float]:
        """A point for each seat that finished behind, and half for each that tied. Failed seats are last."""

        def standing(seat: int) -> tuple[int, int]:  # the lower, the better
            if seat in self._failed:
                return 1, -self._failed.index(seat)
            return 0, next((rank for rank, place in enumerate(places) if str(seat) in place), len(places))

        standings = list(map(standing, range(self._seats)))
        return [sum(other > own for other in standings) + (standings.count(own) - 1) / 2 for own in standings]


def main() -> None:
    table = json.loads(input())
    facts = json.loads(Path("engine.json").read_bytes())
    match = SdkMatch(table, facts) if sys.argv[1] == "sdk" else BrutaltesterMatch(table, facts)
    try:
        match.play()
    except EngineEnded:
        give_up(match.engine.new_log_lines())


if __name__ == "__main__":
    main()
