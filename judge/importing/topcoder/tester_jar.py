"""What a tester's jar says of itself. Its classes are only read, by the JDK's javap, and never run."""

import re
import shutil
import subprocess
import zipfile
from dataclasses import dataclass
from pathlib import Path

from judge.errors import InputError

_MOST_MB = 100
_MOST_CLASSES = 500  # a jar with more has libraries in it, and the tester's own classes are listed first
_JAVAP_S = 120
_FRAMEWORK = "com.topcoder.marathon."
_LARGEST_INT = 2**31 - 1
_LARGEST_SEED = 2**53  # above any that judge draws
_NUMBER = r"(?:[ild]const_(m1|\d)|[bs]ipush +(-?\d+)|ldc\w* .*// (?:int|long|double) (-?\d+)(?:\.0d|l)?$)"


@dataclass(frozen=True)
class TesterJar:
    main_class: str
    options: frozenset[str]
    score_words: str  # a pattern for what it prints before the score
    is_maximised: bool | None  # only the testers since 2020 say
    error_score: int | None  # what a wrong answer scores, if that can be told
    largest_seed: int
    draws: bool

    @property
    def problem(self) -> str:
        return re.sub(r"(Tester|Vis|Visualizer)$", "", self.main_class.rpartition(".")[2])


def read_jar(path: Path) -> TesterJar:
    main_class, classes = _classes_in(path)
    own = _disassembled(path, [name for name in classes if not name.startswith(_FRAMEWORK)])
    framework = _disassembled(path, [name for name in classes if name.startswith(_FRAMEWORK)])
    texts = re.findall(r"(?m)// String (.*)$", own)
    # The framework names its options without their hyphens.
    options = {text for text in texts if text.startswith("-")}
    options |= {f"-{name}" for name in re.findall(r'String \w+ = "(\w+)";', framework)}
    if not {"-exec", "-seed"} <= options:
        raise InputError(f"{path} is not the tester of a Marathon Match: it has no options -exec and -seed.")
    words = re.search(r"(?:// String|= Utf8) +(?:\\u0001|\\n)*(Score *[=:])", framework + own)
    if not words:
        raise InputError(f'{path} prints no line such as "Score = 123", so its scores cannot be read.')
    direction = _constant_of("isMaximize", own)
    reads_longs = framework or re.search(r"java/lang/Long\.(parseLong|valueOf:\(Ljava|\"<init>\")", own)
    painters = ("marathon/MarathonVis", "marathon/MarathonAnimatedVis", "javax/swing/JFrame", "ImageIO.write")
    return TesterJar(
        main_class=main_class,
        options=frozenset(options),
        score_words=words[1],
        is_maximised=None if direction is None else bool(direction),
        error_score=_constant_of("getErrorScore", own) if framework else _returned_after_errors(own),
        largest_seed=_LARGEST_SEED if reads_longs else _LARGEST_INT,
        draws=any(name in own for name in painters),
    )


def _classes_in(path: Path) -> tuple[str, list[str]]:
    """The jar's main class, and all its classes."""
    try:
        if path.stat().st_size > _MOST_MB << 20:
            raise InputError(f"{path} is too large for a tester: the limit is {_MOST_MB} MB.")
        with zipfile.ZipFile(path) as jar:
            names = jar.namelist()
            manifest = b""
            if "META-INF/MANIFEST.MF" in names:
                with jar.open("META-INF/MANIFEST.MF") as file:
                    manifest = re.sub(rb"\r?\n ", b"", file.read(1 << 20))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Give the match's tester.jar.") from error
    except zipfile.BadZipFile as error:
        raise InputError(f"{path} is not a jar. Give the match's tester.jar.") from error
    if not (main := re.search(rb"(?m)^Main-Class: *([\w.$]+)", manifest)):
        raise InputError(
            f"{path} is not a jar that can be run: it names no Main-Class. If it is a zip, unpack it,"
            " and give the tester.jar in it."
        )
    classes = [name[: -len(".class")] for name in names if re.fullmatch(r"\w[\w/$]*\.class", name)]
    classes = [name.replace("/", ".") for name in classes]
    classes.sort(key=lambda name: (not name.startswith((main[1].decode(), _FRAMEWORK)), name.count(".")))
    return main[1].decode(), classes[:_MOST_CLASSES]


def _disassembled(path: Path, classes: list[str]) -> str:
    if not classes:
        return ""
    javac = shutil.which("javac")
    javap = shutil.which("javap") or (javac and shutil.which("javap", path=Path(javac).resolve().parent))
    if not javap:
        raise InputError("A Topcoder tester needs a JDK. Install one, such as Debian's default-jdk-headless.")
    command = [javap, "-verbose", "-private", "-constants", "-classpath", str(path), *classes]
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=_JAVAP_S)
    except subprocess.TimeoutExpired as error:
        raise InputError(f"javap could not read {path} in {_JAVAP_S} s.") from error
    if not done.stdout:
        raise InputError(f"javap could not read {path}: {done.stderr.strip()[-500:]}")
    return done.stdout


def _constant_of(method: str, code: str) -> int | None:
    """What a method without arguments returns, if that is all that it does."""
    header = rf" {method}\(\);\n(?:.*\n){{1,4}}"
    found = re.search(rf"(?m){header} +0: {_NUMBER}\n +\d+: ireturn", code)
    return _number_in(found) if found else None


def _returned_after_errors(code: str) -> int | None:
    """The score that an older tester returns after each complaint, if it is always the same."""
    pattern = rf"(?m)Method .*addFatalError.*\n +\d+: {_NUMBER}\n +\d+: [ild]return"
    numbers = set(map(_number_in, re.finditer(pattern, code)))
    return numbers.pop() if len(numbers) == 1 else None


def _number_in(instruction: re.Match[str]) -> int:
    return int(next(filter(None, instruction.groups())).replace("m", "-"))
