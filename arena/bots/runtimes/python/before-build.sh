python -P "$ARENA_RUNTIME/requirements.py"
