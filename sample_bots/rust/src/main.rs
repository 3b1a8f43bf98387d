//! A simple player to improve on.
//!
//! The referee plays many boards at once, so one turn and the next are from different deals. Keep nothing between
//! turns: each one carries all that your seat may know, including every card played so far.

use std::{cmp::Reverse, process::ExitCode};

use bot::{ACE, Call, Card, QUEEN, SUITS, Strategy, Suit, Turn, lowest};

fn length(turn: &Turn, suit: Suit) -> usize {
    turn.hand().filter(|card| card.suit() == suit).count()
}

/// Roughly the tricks that the hand will take: its queens, kings and aces, and its trumps beyond the third.
fn strength(turn: &Turn, trump: Suit) -> usize {
    turn.hand().filter(|card| card.rank() >= QUEEN).count() + length(turn, trump).saturating_sub(3)
}

/// Counts cards: whether every higher card of the suit has been played, or is in this hand.
fn is_master(turn: &Turn, card: Card) -> bool {
    let is_seen = |higher| turn.played().chain(turn.hand()).any(|seen| seen == higher);
    (card.rank() + 1..=ACE).all(|rank| is_seen(Card::of(card.suit(), rank)))
}

struct Starter;

impl Strategy for Starter {
    fn bid(&mut self, turn: &Turn) -> Call {
        // bot.toml sets this parameter. Try another value with `arena compare .@solo=6 .`, or many with `arena tune`.
        let solo_tricks = turn.number_parameter("solo", 7.0);
        let tricks = strength(turn, turn.turned().suit());
        let wishes = [
            (Call::Abundance, SUITS.iter().any(|&suit| strength(turn, suit) >= 10)),
            (Call::Misere, turn.hand().all(|card| card.rank() <= 9)),
            (Call::Solo, tricks as f64 >= solo_tricks),
            (Call::Cop, tricks >= 4),
            (Call::Prop, tricks >= 5),
        ];
        wishes
            .into_iter()
            .find(|&(call, is_wanted)| is_wanted && turn.legal_calls().any(|legal| legal == call))
            .map_or(Call::Pass, |(call, _)| call)
    }

    fn choose_trump(&mut self, turn: &Turn) -> Suit {
        // Of suits of equal length this takes the first, where max_by_key would take the last.
        let longest = turn.legal_trumps().min_by_key(|&suit| Reverse(length(turn, suit)));
        longest.expect("every suit is legal")
    }

    fn play(&mut self, turn: &Turn) -> Card {
        let wanted = match turn.winning() {
            _ if turn.contract().is_misere() => None,
            None => lowest(turn.legal_cards().filter(|&card| is_master(turn, card))),
            Some((seat, _)) if turn.is_partner(seat) => None,
            Some((_, best)) => lowest(turn.legal_cards().filter(|card| card.beats(best, turn.trump()))),
        };
        wanted
            .or_else(|| lowest(turn.legal_cards()))
            .expect("some card is legal")
    }
}

fn main() -> ExitCode {
    bot::serve(Box::new(Starter))
}
