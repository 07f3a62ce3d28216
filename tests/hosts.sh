#!/bin/sh
# Installs judge on each supported Python from conda-forge. Then, as a user who is not root, it runs
# `judge doctor` and a match of each style. It needs micromamba. Arguments name other versions.
set -eu
versions=${*:-$(sed -n 's/.*Programming Language :: Python :: \(3\.[0-9]*\)".*/\1/p' pyproject.toml)}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
as_user=
[ "$(id -u)" != 0 ] || as_user="setpriv --reuid 65534 --regid 65534 --clear-groups"
.venv/bin/python -m pip wheel --quiet --no-deps --wheel-dir "$work" .

judge() { (cd "$home" && $as_user env -i HOME="$home" PATH="$PATH" "$prefix/bin/judge" "$@"); }

# Holds the JSON on stdin to a Python expression, in which it is `got`.
expect() { "$prefix/bin/python" -c "import json, sys; got = json.load(sys.stdin); assert $1, got"; }

for version in $versions; do
    prefix=$work/$version home=$work/home-$version
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "python=$version" pip
    "$prefix/bin/python" -m pip install --quiet --root-user-action ignore --constraint constraints.txt "$work"/*.whl
    mkdir -m 777 "$home"
    "$prefix/bin/python" --version
    judge doctor --json | expect 'got["ok"] and all(each["ok"] or not each["version"] for each in got["details"]["languages"])'
    echo "  doctor: every protection holds, and every installed language works"
    for language in js py; do
        judge new duragonball --language $language --out think.$language >/dev/null
        judge new snake --language $language --out program.$language >/dev/null
    done
    for match in "duragonball think.js house:random" "duragonball think.py house:random" "snake program.js" "snake program.py"; do
        judge play $match --seed 1 --json | expect 'got["moves"] and not any(seat["faults"] for seat in got["seats"])'
        echo "  $match: no fault"
    done
    rm -rf "$prefix"
done
