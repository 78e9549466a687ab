#!/usr/bin/env bash
# Install Locative as a user would, from a wheel and from a git URL, outside the checkout.
# Then run the README's example with no data folder, an empty cache and no network.
# The git URL installs the last commit. PYTHON chooses the interpreter.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset LOCATIVE_DATA LOCATIVE_OFFLINE PYTHONPATH
fail() { echo "check_install: $*" >&2; exit 1; }

example=$(grep -m1 -oE 'locative predict examples/[^`#]*' "$root/README.md") ||
    fail "README.md has no example that starts 'locative predict examples/'"

# Python loads this at start-up. It ends the process, so that no handler can hide an attempt.
mkdir "$work/offline"
cat > "$work/offline/sitecustomize.py" <<'PYTHON'
import os, sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        print("check_install: the command tried to use the network", file=sys.stderr, flush=True)
        os._exit(1)

sys.addaudithook(refuse)
PYTHON

check() {
    local bin=$work/$1/bin
    "$bin/pip" install --quiet --disable-pip-version-check --no-compile "$2"
    if "$bin/pip" freeze | grep -iE '^(jupyter|jupytext|sphinx|ipython|matplotlib|seaborn|nltk|torch)'; then
        fail "the core install holds the tools above"
    fi
    (
        export PATH=$bin:$PATH PYTHONPATH=$work/offline LOCATIVE_CACHE=$work/$1/cache
        echo "From the $1: $example"
        bash -c "$example" 2> errors.txt | tee output.txt || fail "$(cat errors.txt)"
        [ ! -s errors.txt ] || fail "the example gave a warning: $(cat errors.txt)"
        grep -q bicycle output.txt || fail "the example gave no prediction"
        locative predict examples/street.txt --names coco --draw "$1/drawn" -o "$1/out.jsonl"
        [ -s "$1/drawn/street.png.prepositions.png" ] || fail "nothing was drawn"
        locative data > /dev/null
    )
}

cp -R "$root/examples" "$work"
cd "$work"
"${PYTHON:-python3}" -m venv wheel
"${PYTHON:-python3}" -m venv repository
wheel/bin/pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir dist "$root"
check wheel dist/locative-*.whl
check repository "git+file://$root"
echo "Both installs work."
