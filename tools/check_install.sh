#!/usr/bin/env bash
# Install Locative as users do, outside the checkout, and run its commands with no network:
#   1. the last commit from a git URL, with the newest dependencies;
#   2. a wheel, with the lowest declared dependencies.
# Each installation is read-only, and so is its user's home.
# It also checks that the lock can be installed. PYTHON chooses the interpreter, which the user
# `nobody` must be able to run if this script runs as root.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
python=${PYTHON:-python3}
work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
unset PYTHONPATH
fail() { echo "check_install: $*" >&2; exit 1; }
pip() { "$work/$venv/bin/pip" --disable-pip-version-check "$@"; }

example=$(grep -m1 -oE 'locative predict examples/[^`#]*' "$root/README.md") ||
    fail "README.md has no example that runs on a file in examples/"

# Python loads this at start-up. It ends the process, so that no handler can hide an attempt.
mkdir "$work/offline" "$work/home" "$work/data"
cat > "$work/offline/sitecustomize.py" <<'PYTHON'
import os, sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        print("check_install: the command tried to use the network", file=sys.stderr, flush=True)
        os._exit(1)

sys.addaudithook(refuse)
PYTHON

# Run a command as an ordinary user, with none of our settings. Its output is in output.txt.
run() {
    local user=()
    [ "$(id -u)" != 0 ] || user=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
    echo "$venv: $1"
    "${user[@]}" env -i HOME="$work/home" PATH="$work/$venv/bin:/usr/bin:/bin" LANG=C.UTF-8 \
        PYTHONPATH="$work/offline" ${OPENBLAS_CORETYPE:+OPENBLAS_CORETYPE=$OPENBLAS_CORETYPE} \
        bash -c "$1" > output.txt 2> errors.txt || fail "$(cat errors.txt)"
}

check_commands() {
    if pip freeze | grep -iE '^(jupyter|jupytext|sphinx|ipython|matplotlib|seaborn|nltk|torch)'; then
        fail "the core install holds the tools above"
    fi
    chmod -R a+rX,a-w "$work/$venv" "$work/home" "$work/offline"
    mkdir -m 777 "$work/run-$venv"
    cd "$work/run-$venv"
    cp -R "$root/examples" .
    chmod -R a+rX "$work" examples
    run "$example"
    [ ! -s errors.txt ] || fail "the example gave a warning: $(cat errors.txt)"
    grep -q bicycle output.txt || fail "the example gave no prediction"
    run "locative predict examples/street.txt --names coco --draw drawn -o out.jsonl"
    [ -s drawn/street.png.prepositions.png ] || fail "nothing was drawn"
    run "locative describe examples/street.xml"
    grep -q bicycle output.txt || fail "nothing was described"
    run "locative data"
}

cd "$work"
venv=newest
"$python" -m venv $venv
pip install --quiet --dry-run --constraint "$root/requirements.lock" "$root[dev,lab,bench]"
pip wheel --quiet --no-deps --wheel-dir dist "$root"
pip install --quiet --no-compile "git+file://$root"
check_commands

cd "$work"
venv=lowest
wheel=$(echo "$work"/dist/locative-*.whl)
grep -oE '"[a-z0-9-]+>=[0-9.]+' "$root/pyproject.toml" | sed 's/"//; s/>=/==/' |
    grep -v ^hatchling > lowest.txt
"$python" -m venv $venv
pip install --quiet --no-compile --constraint "$work/lowest.txt" "$wheel"
check_commands
run "locative fit examples/simulated.csv -o best.locative"
run "locative fit examples/simulated.csv --kind paper -o paper.locative"
run "locative evaluate examples/simulated.csv -m paper.locative"
run "locative explain examples/street.csv -m paper.locative"
run "python -c 'import numpy; from locative.concepts import annotator, kernels
assert kernels.intersection(numpy.eye(2, dtype=\"f\"))[0].tolist() == [1, 0]'"

# A study of one's own, from the wheel alone.
chmod -R u+w "$work/$venv"
pip install --quiet --no-compile --constraint "$work/lowest.txt" "$wheel[charts]"
leeds=$("$work/$venv/bin/locative" data fetch leeds)
cp -RL "${leeds#leeds: verified in }" "$work/data/leeds"
chmod -R a+rX "$work"
run "LOCATIVE_DATA=$work/data LOCATIVE_OFFLINE=1 python examples/leeds_study.py"
grep -q 0.613 output.txt && [ -s table-4.tex ] && [ -s accuracy.pdf ] ||
    fail "the study gave no table or no chart"
echo "Both installs work."
