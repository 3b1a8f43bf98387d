use crate::{Card, Contract, Suit};

pub const JACK: i32 = 11;
pub const QUEEN: i32 = 12;
pub const KING: i32 = 13;
pub const ACE: i32 = 14;
pub const SUITS: [Suit; 4] = [Suit::Spades, Suit::Hearts, Suit::Diamonds, Suit::Clubs];

impl Card {
    /// Panics unless the rank is from 2 to [`ACE`].
    pub fn of(suit: Suit, rank: i32) -> Card {
        assert!((2..=ACE).contains(&rank), "there is no rank {rank}");
        Card::try_from((suit as i32 - 1) * 13 + rank - 1).expect("a card needs a suit")
    }

    pub fn suit(self) -> Suit {
        SUITS[(self as usize - 1) / 13]
    }

    pub fn rank(self) -> i32 {
        (self as i32 - 1) % 13 + 2
    }

    /// Whether this card takes over a trick that `best` is winning.
    pub fn beats(self, best: Card, trump: Suit) -> bool {
        if self.suit() == best.suit() {
            self > best
        } else {
            self.suit() == trump
        }
    }
}

impl Contract {
    pub fn is_misere(self) -> bool {
        matches!(self, Contract::Misere | Contract::OpenMisere)
    }
}

/// The card of lowest rank. Ties go in the order S, H, D, C.
pub fn lowest(cards: impl Iterator<Item = Card>) -> Option<Card> {
    cards.min_by_key(|card| (card.rank(), card.suit()))
}
