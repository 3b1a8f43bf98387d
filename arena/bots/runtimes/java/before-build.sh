if [ -f pom.xml ]; then
    # Maven would trust what a build by hand left, though it may be stale or for a later JDK.
    rm -rf target
    # A copy, since Maven writes to its repository even when offline.
    cp -R "$ARENA_RUNTIME/repository" "$TMPDIR/repository"
fi
