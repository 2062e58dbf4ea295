# Makes a Python environment and installs into it, with uv if that is present, else with pip.
# Sourced by packaging/install and tests/run, which set $root to the checkout.

fail() {
    printf 'forecall: %s\nhint: %s\n' "$1" "$2" >&2
    exit 2
}

is_new_enough() {
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
}

find_python() {
    for name in ${PYTHON:-python3 python3.14 python3.13 python3.12 python3.11 python}; do
        if is_new_enough "$name"; then
            "$name" -c 'import sys; print(sys.executable)'
            return
        fi
    done
    fail "found no Python 3.11 or later" "install one, or name it in the variable PYTHON"
}

has_uv() {
    command -v uv >/dev/null 2>&1
}

# make_environment FOLDER
make_environment() {
    if is_new_enough "$1/bin/python" && { has_uv || [ -x "$1/bin/pip" ]; }; then
        return
    fi
    python=$(find_python) || exit
    if has_uv; then
        uv venv --quiet --clear --python "$python" "$1"
    else
        "$python" -m venv --clear "$1" >&2
    fi || fail "could not make a Python environment in $1" \
        "on Debian and Ubuntu, install python3-venv; or install uv"
}

# install_into FOLDER ARGUMENT...
# It runs in the checkout because uv cuts the path of a constraints file at a space.
install_into() (
    python=$1/bin/python
    shift
    cd "$root" || exit
    if has_uv; then
        uv pip install --quiet --python "$python" --compile-bytecode \
            --reinstall-package forecall --constraint requirements.lock "$@"
    else
        "$python" -m pip install --quiet --disable-pip-version-check \
            --constraint requirements.lock "$@"
    fi || fail "could not install Forecall's packages" "check the network, then run this again"
)
