"""Work that would come out the same in every test is done once, in the tests' process and in its forks.

test_shortcuts.py runs judge without them.
"""

import hashlib
import pickle
import tempfile
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from filelock import FileLock
from flask import Flask
from jinja2 import FileSystemBytecodeCache
from werkzeug.routing import Rule
from werkzeug.security import generate_password_hash

from judge.contests.setup import game_checks
from judge.people import accounts
from judge.store.database import FILE_NAME, Database
from judge.work import doctor

CHEAP_HASH = "scrypt:128:8:1"


def take(shared_folder):

    accounts.generate_password_hash = partial(generate_password_hash, method=CHEAP_HASH)
    Flask.jinja_options = {"bytecode_cache": _CompiledTemplates(str(shared_folder))}
    game_checks.ADVICE_S = 0  # an uploaded game is built and played, without the many matches that only warn
    Rule._compile_builder = _on_first_use(Rule._compile_builder)


class _CompiledTemplates(FileSystemBytecodeCache):
    def dump_bytecode(self, bucket):
        with suppress(OSError):  # some tests fill a server's disk
            super().dump_bytecode(bucket)


def _on_first_use(compile_builder):
    """Werkzeug compiles two functions for every route of every new app. A test uses few of them."""

    def postponed(rule, append_unknown=True):
        compiled = cache(partial(compile_builder, rule, append_unknown))
        return lambda rule, /, **values: compiled()(rule, **values)

    return postponed


def share_proofs(shared_folder):
    """The first server or worker proves the sandbox and each language. The others take its word."""

    try_protections, try_language = doctor.try_protections, doctor._try

    def once(subject, prove, has_passed):
        path = shared_folder / f"proof-{hashlib.sha256(repr(subject).encode()).hexdigest()[:16]}"
        with FileLock(path.with_suffix(".lock")):
            if path.exists():
                return pickle.loads(path.read_bytes())
            if has_passed(outcome := prove()):
                path.write_bytes(pickle.dumps(outcome))
            return outcome

    def protections(site):
        return once(
            site.confined, lambda: list(try_protections(site)), lambda found: all(each.ok for each in found)
        )

    def language_problem(workshop, language):
        if workshop.libraries and any(workshop.libraries.glob("*")):  # these differ from test to test
            return try_language(workshop, language)
        subject = language.name, language.version()
        return once(subject, partial(try_language, workshop, language), lambda problem: not problem)

    doctor.try_protections = protections
    doctor._try = language_problem


@cache
def _empty_database():

    with tempfile.TemporaryDirectory() as folder:
        Database(Path(folder)).connection.close()
        return Path(folder, FILE_NAME).read_bytes()


def give_database(folder):
    """Puts an empty database, already migrated, in a data folder that does not exist yet."""

    if not folder.exists():
        folder.mkdir(mode=0o700, parents=True)
        (folder / FILE_NAME).touch(mode=0o600)
        (folder / FILE_NAME).write_bytes(_empty_database())
