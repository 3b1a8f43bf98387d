# The libraries are the system's, so this only precompiles. A build sees none of the user's settings, so nor does this.
env -i PATH="/usr/local/bin:/usr/bin:/bin:$PATH" ARENA_PROTO=../proto make -C kit -j 2 BUILD_DIR=../compiled VERBOSE=1
