"""Tells which protocol a jar speaks, and what that means for the game's settings and its rule page."""

from dataclasses import dataclass, field
from typing import Any

from judge.errors import InputError
from judge.importing.codingame.jars import SDK_MAIN, SDK_PLAYER, SDK_REFEREE, GameJars
from judge.importing.codingame.project import GameProject
from submissions.languages.classfile import ClassFile

_MULTIPLAYER_MANAGER = "com/codingame/gameengine/core/MultiplayerGameManager"
_MAX_CLASSES = 2000  # that are searched for the older protocol
_MAX_SEATS = 8


@dataclass
class EngineTerms:
    protocol: str  # as files/referee.py names it
    facts: dict[str, Any]  # for files/referee.py
    seats: list[int]  # the fewest and the most
    settings: dict[str, Any]
    limits: str  # for the rule page
    keys: dict[str, Any] = field(default_factory=dict)  # further keys of game.toml
    left_to_do: list[str] = field(default_factory=list)


def terms_of(jars: GameJars, project: GameProject, league: int) -> EngineTerms:
    """This also completes the jars with those nearby."""
    config = project.config(league)
    if jars.has_class(SDK_REFEREE):
        jars.complete([SDK_MAIN, SDK_REFEREE, SDK_PLAYER], lambda name: name.startswith("com/codingame/"))
        player = jars.read_class(SDK_PLAYER)
        if any(name.endswith(b"/AbstractSoloPlayer") for name in player.named_classes):
            return _solo_terms(project, config)
        terms = _multiplayer_terms(config)
        # The first SDK had no such class, and its games may read their seed as an int.
        terms.facts["seed_bits"] = 63 if jars.has_class(_MULTIPLAYER_MANAGER) else 31
        return terms
    if jars.main_class.startswith("com/magusgeek/brutaltester/"):
        raise InputError(f"{jars.path.name} is cg-brutaltester itself. Name the jar that it takes after -r.")
    return _brutaltester_terms(jars, config)


def _sdk_terms(seats: list[int]) -> EngineTerms:
    return EngineTerms(
        protocol="sdk",
        facts={"cases": [], "criterion": ""},
        seats=seats,
        settings={
            "time_factor": {
                "default": 1.0,
                "min": 0.1,
                "max": 100.0,
                "about": "What the game's own time limits are multiplied by",
            },
            "longest_answer_s": 30.0,
        },
        limits=(
            "The game's own time limits are counted in **CPU time**, and are multiplied by $time_factor."
            " No answer may take over $longest_answer_s s. A bot has **$memory_mb MB** of memory."
        ),
        keys={"limit_setting": "longest_answer_s"},
    )


def _multiplayer_terms(config: dict[str, str]) -> EngineTerms:
    declared = _declared_seats(config)
    terms = _sdk_terms(declared or [2, 2])
    terms.settings["parameters"] = {"default": "", "about": "The game's parameters, as KEY=VALUE KEY=VALUE"}
    if not declared:
        terms.left_to_do.append("No config.ini says how many play. If not 2, set seats in game.toml.")
    return terms


def _solo_terms(project: GameProject, config: dict[str, str]) -> EngineTerms:
    cases = project.test_cases()
    if not cases:
        raise InputError(
            "This is a game for one player, and it needs its test cases: config/test1.json and so on."
            " Leave the jar in its project's folder, or put the folder config beside it."
        )
    terms = _sdk_terms([1, 1])
    terms.facts["cases"] = cases
    terms.keys["score_unit"] = "cases solved"
    if criterion := config.get("criteria"):
        terms.facts["criterion"] = criterion
        terms.keys["score_unit"] = config.get("criteria_en", criterion)[:50].lower()
        terms.keys["lower_is_better"] = config.get("sorting_order", "").lower() == "asc"
    terms.left_to_do.append(
        f"The game has only {len(cases)} test cases. Seeds 1 to {len(cases)} play them, and later seeds"
        " repeat them. For secret ones, add to the cases in referee/engine.json."
    )
    return terms


def _declared_seats(config: dict[str, str]) -> list[int] | None:
    words = [config.get("min_players", ""), config.get("max_players", "")]
    if not any(words):
        return None
    allowed = [str(count) for count in range(1, _MAX_SEATS + 1)]
    if not all(word in allowed for word in words) or words != sorted(words):
        raise InputError(
            f"config.ini needs min_players and max_players, from 1 to {_MAX_SEATS} and in order."
        )
    return list(map(int, words))


def _brutaltester_terms(jars: GameJars, config: dict[str, str]) -> EngineTerms:
    names = sorted(jars.own_classes(), key=lambda name: (name != jars.main_class, name.count("/"), name))
    classes = {name: jars.read_class(name) for name in names[:_MAX_CLASSES]}
    if not any(_has_words(each, b"###Output") for each in classes.values()):
        raise InputError(
            f"{jars.path.name} is not a CodinGame referee. It has neither the SDK's class"
            " com.codingame.game.Referee, nor the ###Output of cg-brutaltester's older referees."
        )
    mains = [name for name, each in classes.items() if any(method.name == b"main" for method in each.methods)]
    if not mains:
        raise InputError(f"{jars.path.name} cannot be started: none of its classes has a main.")
    main = (
        jars.main_class if jars.main_class in classes else min(mains, key=lambda name: "Referee" not in name)
    )
    package = main.rpartition("/")[0]
    jars.complete([main], lambda name: name.rpartition("/")[0] == package)

    own = list(classes.values())
    first_turn_ms = _number_from(own, b"getMillisTimeForFirstRound") or 1000
    turn_ms = _number_from(own, b"getMillisTimeForRound") or 100
    seats = _declared_seats(config) or [max(_number_from(own, b"getMinimumPlayerCount"), 2)] * 2
    return EngineTerms(
        protocol="brutaltester",
        facts={
            "main_class": main.replace("/", "."),
            "takes_seed": any(_has_words(each, b"###Seed") for each in own),
        },
        seats=seats,
        settings={
            "think_s": turn_ms / 1000,
            "first_turn_s": {
                "default": first_turn_ms / 1000,
                "min": 0.001,
                "max": 3600.0,
                "about": "CPU seconds for the first answer",
            },
        },
        limits=(
            "The first answer may take **$first_turn_s s of CPU time**, and each later one **$think_s s**."
            " A bot has **$memory_mb MB** of memory. One that crashes or passes a limit ranks last."
            " Its score is 1 for each bot that it beats, and 0.5 for each that it ties with."
        ),
        left_to_do=[
            f"This protocol does not say how many play, or for how long they think. game.toml has {seats[-1]}"
            f" seats, {first_turn_ms} ms for the first turn and {turn_ms} ms for the others."
            " Compare those with the game's statement."
        ],
    )


def _has_words(read: ClassFile, words: bytes) -> bool:
    return any(words in text for text in read.texts.values())


def _number_from(classes: list[ClassFile], method_name: bytes) -> int:
    """The number that the first such method returns, if it does nothing else. Otherwise 0."""
    for method in (each for read in classes for each in read.methods if each.name == method_name):
        code = method.attributes.get(b"Code", b"")
        match list(code[8 : 8 + int.from_bytes(code[4:8])]):  # its instructions; 0xAC is ireturn
            case [iconst, 0xAC] if 0x03 <= iconst <= 0x08:
                return iconst - 0x03
            case [0x10 | 0x11, *digits, 0xAC] if len(digits) <= 2:  # bipush or sipush
                return max(int.from_bytes(digits, signed=True), 0)
    return 0
