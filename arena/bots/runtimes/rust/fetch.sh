. ./settings.sh
mkdir cargo
use_cargo_home "$ARENA_RUNTIME/cargo"
export CARGO_TARGET_DIR="$ARENA_RUNTIME/target"
# From here Cargo finds no .cargo/config.toml of the user's, which a build would not see.
cd /
cargo build --release --lib --manifest-path "$ARENA_RUNTIME/kit/Cargo.toml"
