"""A library that a bot was offered, and that this host lacks, is the host's fault and never the bot's.

Only a bot that needs the library is held up: one that imports it, or that fails for lack of some library.
"""

import re
import socket
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from judge.matches.trials import Trial
from judge.matches.values import Match, Result, SeatReport
from sandbox import SandboxError
from submissions import Workshop, libraries
from submissions.languages import LANGUAGES, Language

_MOST_NAMED = 20


class _Lack(NamedTuple):
    language: Language
    names: list[str]

    def fault(self) -> SandboxError:
        folder = f"libraries/{self.language.libraries_name or self.language.name}"
        return SandboxError(
            f"The host {socket.gethostname()} lacks libraries for {self.language.title} that bots were"
            f" offered: {', '.join(self.names[:_MOST_NAMED])}. Put them in the data folder's {folder}."
            " For Python, `judge add-library` does that."
        )

    def shows_in(self, complaint: str) -> bool:
        return bool(re.search(self.language.missing_library, complaint))

    def may_explain(self, report: SeatReport) -> bool:
        """Whether this missing library may be why a bot failed that once passed its trial."""
        has_no_pattern = self.language.missing_library == Language.missing_library
        return any(
            fault.verdict == "build_failed"
            or self.shows_in(fault.detail)
            or (has_no_pattern and fault.verdict == "crash" and not report.legal_moves)
            for fault in report.faults
        )


class LibraryCheck:
    """Checks the libraries for one task's matches.

    It raises `SandboxError`, either before the matches or when it sees their results.
    """

    def __init__(
        self, workshop: Workshop, matches: Sequence[Match], offered: Mapping[str, Sequence[str]]
    ) -> None:
        """`offered` has the libraries that each program may count on."""
        self._matches = matches
        self._lacks: dict[str, _Lack] = {}
        if not offered or (not matches[0].referee and matches[0].played_game().is_stateless):
            return  # a stateless `think` can use no library
        present: dict[str, list[str]] = {}
        for program, titles in offered.items():
            source = workshop.source(program)
            if not (language := LANGUAGES.get(source.language)):
                continue  # the program's build will say so
            if language.name not in present:
                present[language.name] = workshop.library_titles(language)
            if names := libraries.lacking(titles, present[language.name]):
                self._lacks[program] = _Lack(language, names)
                # The bot might catch the import error, and play on more weakly.
                if imported := libraries.imported_by(source, names):
                    raise _Lack(language, imported).fault()

    def check_results(self, results: Iterable[Result | None]) -> None:
        for match, result in zip(self._matches, results, strict=True):
            if result:
                self._check_seats(match.programs, result.seats)

    def check_trial(self, trial: Trial) -> None:
        """Checks a trial's result.

        The upload in the first seat may well fail by itself, so for that seat only a complaint about the
        library counts.
        """
        upload, *others = self._matches[0].programs
        if (lack := self._lacks.get(upload)) and lack.shows_in(trial.message):
            raise lack.fault()
        if trial.result:
            self._check_seats(others, trial.result.seats[1:])

    def _check_seats(self, programs: Sequence[str], reports: Sequence[SeatReport]) -> None:
        for program, report in zip(programs, reports, strict=True):
            if (lack := self._lacks.get(program)) and lack.may_explain(report):
                raise lack.fault()
