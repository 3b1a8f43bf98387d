. "$ARENA_RUNTIME/settings.sh"
export GOPATH="$TMPDIR/go" GOCACHE="$TMPDIR/compiled"
cp -R "$ARENA_RUNTIME/compiled" "$GOCACHE"
if [ -n "${ARENA_BUILD_NETWORK:-}" ]; then
    export GOMODCACHE="$TMPDIR/modules"
    cp -R "$ARENA_RUNTIME/modules" "$GOMODCACHE"
    # So that an import is enough, for an author who has Go only in Docker.
    [ -d vendor ] || GOFLAGS="$GOFLAGS -mod=mod"
else
    export GOMODCACHE="$ARENA_RUNTIME/modules" GOPROXY=off
fi
