. "$ARENA_RUNTIME/settings.sh"
export CARGO_TARGET_DIR="$TMPDIR/target" CARGO_BUILD_JOBS=1
cp -Rp "$ARENA_RUNTIME/target" "$CARGO_TARGET_DIR"
if [ -d /proc/self/fd ] || [ -n "${ARENA_BUILD_NETWORK:-}" ]; then
    cp -Rp "$ARENA_RUNTIME/cargo" "$TMPDIR/cargo"
    use_cargo_home "$TMPDIR/cargo"
else
    use_cargo_home "$ARENA_RUNTIME/cargo"
fi

# Cargo goes by dates, so the files that the author left alone get theirs back.
for file in build.rs src/*.rs; do
    if cmp -s "$file" "$ARENA_RUNTIME/kit/$file"; then touch -r "$ARENA_RUNTIME/kit/$file" "$file"; fi
done

[ -f Cargo.lock ] || cp "$ARENA_RUNTIME/kit/Cargo.lock" .
if [ -z "${ARENA_BUILD_NETWORK:-}" ]; then
    export CARGO_NET_OFFLINE=true
    # A lock made by hand on another day names versions that were never fetched.
    cargo tree >/dev/null 2>&1 || cp "$ARENA_RUNTIME/kit/Cargo.lock" .
fi
