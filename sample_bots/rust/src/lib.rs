//! The plumbing. It is a library so that a change to the strategy does not compile it again.

mod cards;
mod rng;
pub mod rules;
mod sampler;
mod server;
mod turn;

/// The protocol's messages, generated from `bot.proto`.
pub mod pb {
    tonic::include_proto!("arena.v1");
}

pub use cards::{ACE, JACK, KING, QUEEN, SUITS, lowest};
pub use pb::{Call, Card, Contract, Seat, Suit};
pub use rng::Rng;
pub use sampler::Sampler;
pub use server::{Strategy, serve};
pub use turn::Turn;
