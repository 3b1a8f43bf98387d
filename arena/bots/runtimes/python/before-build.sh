if [ -f requirements.txt ]; then
    python -m venv "$TMPDIR/pip"
    pip() { "$TMPDIR/pip/bin/pip" --python "$(python -c 'import sys; print(sys.executable)')" --disable-pip-version-check "$@"; }
    is_freeze=$(python -P "$ARENA_RUNTIME/requirements.py" .requirements.txt && echo yes || true)
    # The runtime may already have all that is asked for.
    if ! pip install --quiet --no-index --dry-run --report - -r .requirements.txt 2>/dev/null | grep -q '"install": \[\]'; then
        if [ -n "$is_freeze" ] && [ -z "${ARENA_BUILD_NETWORK:-}" ]; then
            echo "requirements.txt came from pip freeze. With no network, the bot has only the runtime's packages."
            touch .lacks-packages
        else
            [ -n "${ARENA_BUILD_NETWORK:-}" ] || export PIP_NO_INDEX=1
            pip install --no-cache-dir --target .packages -r .requirements.txt
        fi
    fi
fi
