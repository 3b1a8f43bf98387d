//! Generates the stubs. protox stands in for protoc, so that Rust is all you need.

use std::{env, error::Error};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = env::var("ARENA_PROTO").unwrap_or_else(|_| "proto".into());
    let file = format!("{folder}/arena/v1/bot.proto");
    println!("cargo::rerun-if-env-changed=ARENA_PROTO");
    println!("cargo::rerun-if-changed={file}");
    tonic_prost_build::configure()
        .build_client(false)
        .compile_fds(protox::compile([file], [folder])?)?;
    Ok(())
}
