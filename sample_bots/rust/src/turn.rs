use std::{cell::RefCell, collections::HashMap, fmt::Display, ops::Deref};

use crate::{Card, Rng, Seat, pb};

const MAX_NOTE: usize = 100;

/// One decision. It has the fields of [`pb::Turn`], whose methods, such as `hand()`, give numbers as enums.
pub struct Turn<'a> {
    pub(crate) message: &'a pb::Turn,
    pub(crate) note: RefCell<String>,
    pub rules: &'a pb::Rules,
    /// Those in bot.toml, and any that follow the bot's name, as in `mine@solo=4.5`.
    pub parameters: &'a HashMap<String, String>,
    /// This turn's even share of the CPU time that its batch has earned. The bank is left out.
    pub seconds_left: f64,
}

impl Deref for Turn<'_> {
    type Target = pb::Turn;

    fn deref(&self) -> &pb::Turn {
        self.message
    }
}

impl Turn<'_> {
    /// Keeps up to 100 characters with the move.
    pub fn note(&self, text: impl Display) {
        *self.note.borrow_mut() = text.to_string().chars().take(MAX_NOTE).collect();
    }

    /// A new generator, seeded from the turn, so that a run can be repeated.
    pub fn rng(&self) -> Rng {
        Rng(self.seed.into())
    }

    /// The named parameter, or `fallback` if it is not set. Panics if the value is not a number.
    #[track_caller]
    pub fn number_parameter(&self, name: &str, fallback: f64) -> f64 {
        let Some(text) = self.parameters.get(name) else {
            return fallback;
        };
        match text.parse::<f64>() {
            Ok(number) if number.is_finite() => number,
            _ => panic!("the parameter {name:?} should be a number, not {text:?}"),
        }
    }

    /// The trick in progress, with the lead first.
    pub fn trick(&self) -> impl Iterator<Item = (Seat, Card)> {
        let finished = self.played.len() / 4 * 4;
        self.played_by().zip(self.played()).skip(finished)
    }

    /// Who is winning the trick, and with what. `None` if this seat is to lead.
    pub fn winning(&self) -> Option<(Seat, Card)> {
        self.trick()
            .reduce(|best, next| if next.1.beats(best.1, self.trump()) { next } else { best })
    }

    /// Whether another seat is on this seat's side, bidding or defending.
    pub fn is_partner(&self, seat: Seat) -> bool {
        let bids = |seat| self.bidders().any(|bidder| bidder == seat);
        !self.bidders.is_empty() && seat != self.seat() && bids(seat) == bids(self.seat())
    }
}
