"""Which files make up a C# program, by its .csproj and those that it refers to."""

import posixpath
import re
from collections.abc import Collection
from fnmatch import fnmatchcase

from submissions.languages.choice import is_borrowed
from submissions.languages.language import Project

_TEST_FRAMEWORK = re.compile(rb"\busing (?:Xunit|NUnit|Microsoft\.VisualStudio\.TestTools)\b")
_MOST_ITEMS = 200


def is_output(name: str) -> bool:
    return bool(re.search(r"(^|/)(obj|bin)/", name))


def referenced(project: Project) -> list[str]:
    """A program's own project files, and all that they refer to."""
    whole = project.whole()
    found = list(project.plan.build_files)
    for name in found:
        found += set(_items(whole, name, "ProjectReference")) & whole.files.keys() - set(found)
    return found


def sources(project: Project, projects: Collection[str]) -> list[str]:
    """The source files of the given projects.

    A file belongs to the nearest project above it. All are compiled into one assembly.
    """
    whole = project.whole()
    wanted = {_from_top(project, posixpath.dirname(name)) for name in projects}
    owners = {_from_top(project, posixpath.dirname(name)) for name in whole.named(".csproj")}
    linked = [path for name in projects for path in _items(whole, name, "Compile")][:_MOST_ITEMS]

    def is_part(name: str) -> bool:
        if any(fnmatchcase(name, path.replace("**/", "*")) for path in linked):
            return True
        owner = posixpath.dirname(_from_top(project, name))
        while owner != "/" and owner not in owners:
            owner = posixpath.dirname(owner)
        is_owned = owner in wanted if projects else name in project.files
        return is_owned and not is_output(name) and (not project.is_aside(name) or is_borrowed(name))

    def is_usable(name: str) -> bool:
        """Whether a source file can be compiled in.

        Each project has an AssemblyInfo.cs, and one assembly can have only one.
        """
        return not name.endswith("AssemblyInfo.cs") and not _TEST_FRAMEWORK.search(whole.files[name])

    return [
        name for name in whole.named(".cs") if name == project.entry or (is_part(name) and is_usable(name))
    ]


def _from_top(project: Project, name: str) -> str:
    return posixpath.normpath(posixpath.join("/", project.plan.root, name))


def _items(project: Project, file: str, kind: str) -> list[str]:
    """The paths that a project file includes as this kind of item, as from the root."""
    paths = re.findall(rf"""<{kind}\s+Include=["']([^"'<>]{{1,300}})""", project.text(file))[:_MOST_ITEMS]
    folder = _from_top(project, posixpath.dirname(file))
    return [
        posixpath.relpath(posixpath.join(folder, path.replace("\\", "/")), _from_top(project, ""))
        for path in paths
    ]
