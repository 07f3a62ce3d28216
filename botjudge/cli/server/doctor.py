"""judge doctor"""

import click
import msgspec

from botjudge.cli.options import json_option, libraries_option, require_linux
from botjudge.cli.output import print_json, print_table, printable
from judge.work.doctor import BLIND_TO_WAITING, examine
from judge.workbench.lineup import local_setup
from web.studio import editor_version

_NO_EDITOR = (
    "The code editor could not be fetched when judge was installed, so entrants get a plain field. Install"
    " judge again where npm's registry, or a mirror named in NPM_CONFIG_REGISTRY, can be reached."
)


@click.command()
@libraries_option
@json_option
def doctor(libraries: str | None, as_json: bool) -> None:
    """Prove each protection of the sandbox on this machine, and list the languages that work.

    It exits with 1 if a protection is missing. The server then refuses to start.

    \b
    Example:
      judge doctor
    """
    require_linux()
    checkup = examine(local_setup(libraries).workshop())
    if as_json:
        print_json(
            {
                "ok": checkup.ok,
                "sees_waiting": checkup.sees_waiting,
                "landlock": checkup.landlock,
                "editor": editor_version(),
                "protections": {each.name: each.ok for each in checkup.protections},
                "languages": {each.name: each.version for each in checkup.languages if each.ok},
                "details": {
                    "protections": [each._asdict() for each in checkup.protections],
                    "languages": msgspec.to_builtins(checkup.languages),
                },
            }
        )
    else:
        headings = ["A bot", "Proven"]
        print_table(
            headings, [(each.claim, "yes" if each.ok else "NO") for each in checkup.protections], headings
        )
        click.echo()
        headings = ["Language", "Works", "Version", "Libraries"]
        rows = [
            (each.title, "yes" if each.ok else "no", each.version or "", ", ".join(each.libraries))
            for each in checkup.languages
        ]
        print_table(headings, rows, headings)
        advice = [each.detail for each in checkup.protections if not each.ok]
        advice += [f"{each.title}: {each.detail}" for each in checkup.languages if not each.ok and checkup.ok]
        if checkup.ok and not checkup.sees_waiting:
            advice.append(f"This kernel {BLIND_TO_WAITING}")
        if not editor_version():
            advice.append(_NO_EDITOR)
        for line in dict.fromkeys(advice):
            click.echo(printable(f"\n{line}"))
        verdict = (
            "This machine can judge strangers' bots" if checkup.ok else "This machine cannot judge safely"
        )
        click.echo(f"\n{verdict} (Landlock version {checkup.landlock}).")
    if not checkup.ok:
        raise SystemExit(1)
