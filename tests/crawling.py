"""Asks every GET route, with every value that its variables have in a world, and reads all that comes."""

import gzip
import io
import itertools
import re
import zipfile
import zlib

from judge.store import Database, boards
from web.contest.published import board_name
from web.core.inputs import BoardChoice, declared_by
from web.core.security import limiter

VARIABLE = re.compile(r"<(?:any\((.*?)\):|[^>]*:)?(\w+)>")
SAME_FOR_EVERY_WORLD = ("static", "api.openapi", "installing.wheel")
ONE_TIME = re.compile(rb'(name="(?:csrf_token|form_key)" value=")[^"]*')


def unpacked(data):
    """The bytes, and after them all that is compressed in them, with the names of files."""
    if data[:4] == b"PK\x03\x04":
        with zipfile.ZipFile(io.BytesIO(data)) as packed:
            return b"\n".join(name.encode() + unpacked(packed.read(name)) for name in packed.namelist())
    if data[:2] == b"\x1f\x8b":
        return unpacked(gzip.decompress(data))
    if data[:1] == b"\x78":
        try:
            return unpacked(zlib.decompress(data))
        except zlib.error:
            pass
    return data


def _column(world, sql):
    return [value for (value,) in world.db.rows(sql)]


def _values_for(world, rule, name):
    if name == "id":
        tables = {"/submissions/": "submissions", "/accounts/": "users", "/comparisons/": "comparisons"}
        table = next((table for part, table in tables.items() if part in rule.rule), "entrants")
        return _column(world, f"SELECT id FROM {table}") or [1]
    if name == "key":
        table = "person_games" if "/play/" in rule.rule else "results"
        return _column(world, f"SELECT key FROM {table}") or [1]
    if name == "name":
        return board_names(world) if "/boards/" in rule.rule else [world.contest().config.game]
    if name in ("first", "second"):
        return _column(world, "SELECT id FROM submissions")
    return {"slug": ["cup"], "suffix": ["json", "gz"]}.get(name, ["1"])


def board_names(world):
    return sorted({board_name(each) for each in boards.of_contest(world.db, world.contest().id)})


def paths_of(world):
    """Of the contest `cup`, and of the site. They include what is hidden, as a guess at an address would."""
    paths = []
    for rule in world.app.url_map.iter_rules():
        if "GET" not in rule.methods or rule.endpoint in SAME_FOR_EVERY_WORLD:
            continue
        choices = [
            re.findall(r"[\w.]+", listed) if listed else _values_for(world, rule, name)
            for listed, name in VARIABLE.findall(rule.rule)
        ]
        pattern = VARIABLE.sub("{}", rule.rule)
        own = [pattern.format(*values) for values in itertools.product(*choices)]
        paths += own
        if declared_by(world.app.view_functions[rule.endpoint]) is BoardChoice:
            paths += [f"{path}?board={name}" for path in own for name in board_names(world)]
    return [*paths, "/contests/cup/desk/sources.zip?every_version=1"]


def crawl(visitor, paths):
    """Each path's status, and its unpacked content with the headers that name a file or a place."""
    found = {}
    for path in paths:
        limiter.reset()
        response = visitor.get(path, headers={"Accept-Encoding": "gzip"})
        assert response.status_code < 500 or path == "/healthz", path
        headers = "".join(response.headers.get(name, "") for name in ("Content-Disposition", "Location"))
        found[path] = response.status_code, ONE_TIME.sub(rb"\1", unpacked(response.data)) + headers.encode()
    return found


def stored_bytes(folder):
    """Every file of a data folder by name, and as `judge.db, unpacked` each compressed value in it."""
    found = {
        str(path.relative_to(folder)): str(path.relative_to(folder)).encode() + unpacked(path.read_bytes())
        for path in folder.rglob("*")
        # Closing a descriptor of the database's shared memory would drop this process's locks on it.
        if path.is_file() and not path.name.endswith("-shm")
    }
    db = Database(folder)
    tables = [name for (name,) in db.rows("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()]
    values = (value for table in tables for row in db.rows(f"SELECT * FROM {table}") for value in row)
    return found | {"judge.db, unpacked": b"".join(unpacked(x) for x in values if isinstance(x, bytes))}


def holding(words, contents):
    """The names of those contents that have any of the words, in any case."""
    return sorted(
        name
        for name, data in contents.items()
        if any(word.lower().encode() in data.lower() for word in words)
    )
