//! Dealing the hidden cards at random, so that every layout that fits what a seat has seen is equally likely.
//!
//! Giving each card to any seat that may hold it is not uniform once a void has been shown. So this counts the layouts
//! for each way of splitting each suit, and draws the splits in proportion.

use crate::Rng;
use crate::rules::{Deal, PACK, Set, members, suit_set};

/// How many cards go to each of the other three seats.
type Split = [usize; 3];

pub struct Sampler {
    known: Deal,
    others: [usize; 3],
    hidden: Set,
    room: Split,
    /// By suit, and by the room in the first two hands: a multiple of the ways to deal that suit and the later ones.
    ways: [[[f64; 14]; 14]; 5],
}

impl Sampler {
    /// It uses only what `seat` may know of the deal. It reads nothing into the calls.
    pub fn new(deal: &Deal, seat: usize) -> Sampler {
        let (mut known, others) = (*deal, [1, 2, 3].map(|step| (seat + step) % 4));
        for other in others.into_iter().filter(|&other| Some(other) != deal.open_seat()) {
            known.hands[other] = if other == deal.dealer {
                1 << deal.turned & !deal.played[other]
            } else {
                0
            };
        }
        let placed = |seat: usize| known.hands[seat] | known.played[seat];
        let mut sampler = Sampler {
            known,
            others,
            hidden: (0..4).fold(PACK, |cards, seat| cards & !placed(seat)),
            room: others.map(|other| 13 - placed(other).count_ones() as usize),
            ways: [[[0.0; 14]; 14]; 5],
        };
        sampler.ways[4][0][0] = 1.0;
        for suit in (0..4).rev() {
            for first in 0..=sampler.room[0] {
                for second in 0..=sampler.room[1] {
                    sampler.ways[suit][first][second] = sampler.splits(suit, first, second).map(|(_, ways)| ways).sum();
                }
            }
        }
        sampler
    }

    /// A whole deal that stands where the seat's does.
    pub fn sample(&self, rng: &mut Rng) -> Deal {
        let (mut deal, [mut first, mut second, _]) = (self.known, self.room);
        for suit in 0..4 {
            let (mut luck, mut chosen) = (rng.fraction() * self.ways[suit][first][second], [0; 3]);
            for (split, ways) in self.splits(suit, first, second).filter(|&(_, ways)| ways > 0.0) {
                (chosen, luck) = (split, luck - ways);
                if luck < 0.0 {
                    break;
                }
            }
            (first, second) = (first - chosen[0], second - chosen[1]);
            for card in members(self.hidden & suit_set(suit as u32 + 1)) {
                let place = rng.below(chosen.iter().sum());
                let taker = usize::from(place >= chosen[0]) + usize::from(place >= chosen[0] + chosen[1]);
                chosen[taker] -= 1;
                deal.hands[self.others[taker]] |= 1 << card;
            }
        }
        deal
    }

    /// Each split of a suit, with its share of `ways`. Once the first two hands are full, the third is too.
    fn splits(&self, suit: usize, first: usize, second: usize) -> impl Iterator<Item = (Split, f64)> {
        let cards = suit_set(suit as u32 + 1);
        let count = (self.hidden & cards).count_ones() as usize;
        let most = self
            .others
            .map(|other| if self.known.voids[other] & cards == 0 { count } else { 0 });
        let pairs = (0..=most[0].min(first))
            .flat_map(move |one| (0..=most[1].min(second).min(count - one)).map(move |two| (one, two)));
        pairs
            .filter(move |(one, two)| count - one - two <= most[2])
            .map(move |(one, two)| {
                let split = [one, two, count - one - two];
                let orders: f64 = split.iter().map(|&size| FACTORIALS[size]).product();
                (split, self.ways[suit + 1][first - one][second - two] / orders)
            })
    }
}

const FACTORIALS: [f64; 14] = {
    let (mut all, mut size) = ([1.0; 14], 1);
    while size < 14 {
        all[size] = all[size - 1] * size as f64;
        size += 1;
    }
    all
};
