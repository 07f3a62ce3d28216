#!/bin/sh
# Installs judge on conda-forge's Windows Python under Wine, as an entrant would, and runs the laptops' tests there.
# It needs micromamba and Wine 10 (Debian 13's): Deno does not start under Wine 8. $WINE names another command.
set -eu
WINE=${WINE:-wine}
work=$PWD/build/wine
python=$PWD/.venv/bin/python
export WINEPREFIX="$work/prefix" WINEDEBUG=-all
# Wine's C library lacks functions that numpy needs, and conda-forge ships Microsoft's. No debugger, no Mono.
export WINEDLLOVERRIDES='ucrtbase=n,b;winedbg.exe=d;mscoree=d;mshtml=d'
wine() { "$WINE" "$@" </dev/null; }

mkdir -p "$work"
[ -d "$work/python" ] || micromamba create --quiet --yes --prefix "$work/python" --platform win-64 \
    --override-channels --channel conda-forge python=3.12

# pip reads markers by the system that it runs on, so the list for Windows is made here.
"$python" - >"$work/requirements.txt" <<'END'
import tomllib
with open("pyproject.toml", "rb") as file:
    needs = tomllib.load(file)["project"]["dependencies"]
print(*(each for each in needs if "linux" not in each), "colorama", "pytest", "pytest-timeout", sep="\n")
END
"$python" -m pip download --quiet --dest "$work/wheels" --platform win_amd64 --python-version 3.12 \
    --only-binary=:all: --constraint constraints.txt --requirement "$work/requirements.txt"

# The wheel is the one that a server hands out.
wheel=$("$python" - "$work" <<'END'
import sys
from pathlib import Path
from judge.plugins.wheels import wheel_of
name, data = wheel_of("botjudge")
Path(sys.argv[1], name).write_bytes(data)
print(name)
END
)
[ -d "$work/env" ] || wine "$work/python/python.exe" -m venv build/wine/env
# Keeps Wine's services up, which would otherwise start and stop around every command.
"$WINE" "$work/python/python.exe" -c 'import time; time.sleep(3600)' </dev/null >/dev/null 2>&1 &
trap "kill $!" EXIT
wine "$work/env/Scripts/python.exe" -m pip --isolated install --quiet --no-index --find-links build/wine/wheels \
    "build/wine/$wheel" pytest pytest-timeout
rm "$work/$wheel"

# Asked for another process's CPU time, Wine gives the asker's. So the tests of that clock would prove nothing.
wine "$work/env/Scripts/python.exe" -m pytest --quiet --noconftest -p no:cacheprovider tests/sandbox/test_portable.py \
    -k 'not (Cause.CPU or Cause.IDLE or same_clock)'
LAPTOP_JUDGE="$WINE $work/env/Scripts/judge.exe" "$python" -m pytest --quiet tests/botjudge/test_laptops.py
