//! The rules, for a bot that searches: a deal that can be copied and played out.
//!
//! A move is its number in the protocol. A set of moves or cards has a bit for each number. Seats are 0 to 3, from north.

use crate::{Call, Contract, Turn, pb};

pub type Set = u64;
pub const PACK: Set = ((1 << 52) - 1) << 1;

/// The cards of the suit with this number, or none for 0.
pub fn suit_set(suit: u32) -> Set {
    if suit == 0 { 0 } else { 0x1FFF << (13 * suit - 12) }
}

pub fn suit_of(card: u32) -> u32 {
    card.div_ceil(13)
}

pub fn set_of(numbers: &[i32]) -> Set {
    numbers.iter().fold(0, |set, number| set | 1 << number)
}

/// From the lowest number up.
pub fn members(mut set: Set) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros());
        set &= set.wrapping_sub(1);
        lowest
    })
}

const PASS: u32 = Call::Pass as u32;
const PROP: u32 = Call::Prop as u32;
const COP: u32 = Call::Cop as u32;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Phase {
    Auction,
    /// After a prop that nobody took up.
    LateCop,
    LateRaise,
    TrumpChoice,
    Play,
    Over,
}

/// The whole state of a deal. It ends when it is thrown in, though a goulash may follow.
#[derive(Clone, Copy, Debug)]
pub struct Deal {
    pub phase: Phase,
    pub to_move: usize,
    pub dealer: usize,
    pub turned: u32,
    pub hands: [Set; 4],
    pub played: [Set; 4],
    /// For each seat, all the cards of the suits in which it has failed to follow.
    pub voids: [Set; 4],
    /// The highest bid so far, or 0. Once the auction is over, the contract.
    pub bid: u32,
    /// Who holds that bid: a bit for each seat.
    pub bidders: u32,
    /// A suit's number, or 0.
    pub trump: u32,
    pub tricks: [u32; 4],
    /// Of the trick in progress: how many cards it has, the suit led, the best card and who played that.
    pub placed: u32,
    pub led: u32,
    pub best: u32,
    pub winner: usize,
    silent: u32,
    variants: Set,
    /// By a bid's number: its value, and the bids that outrank it.
    values: [i32; 10],
    higher: [u16; 10],
}

impl Deal {
    pub fn new(rules: &pb::Rules, hands: [Set; 4], dealer: usize, turned: u32) -> Deal {
        let (mut values, mut higher, mut above) = ([0; 10], [0; 10], 0);
        for each in rules.values.iter().rev() {
            (values[each.contract as usize], higher[each.contract as usize]) = (each.value as i32, above);
            above |= 1 << each.contract;
        }
        Deal {
            phase: Phase::Auction,
            to_move: (dealer + 1) % 4,
            dealer,
            turned,
            hands,
            played: [0; 4],
            voids: [0; 4],
            bid: 0,
            bidders: 0,
            trump: 0,
            tricks: [0; 4],
            placed: 0,
            led: 0,
            best: 0,
            winner: 0,
            silent: 0,
            variants: set_of(&rules.variants),
            values,
            higher,
        }
    }

    /// Where a turn stands, with the hidden hands empty. A [`crate::Sampler`] fills them in.
    pub fn seen_in(turn: &Turn) -> Deal {
        let mut deal = Deal::new(turn.rules, [0; 4], turn.dealer as usize - 1, turn.turned as u32);
        turn.calls.iter().for_each(|&call| deal.advance(call as u32));
        if deal.phase == Phase::TrumpChoice && turn.trump != 0 {
            deal.advance(turn.trump as u32);
        }
        turn.played.iter().for_each(|&card| deal.advance(card as u32));
        if let Some(seat) = deal.open_seat() {
            deal.hands[seat] = set_of(&turn.open_hand);
        }
        deal.hands[deal.to_move] = set_of(&turn.hand);
        deal
    }

    pub fn contract(&self) -> Contract {
        Contract::try_from(self.bid as i32).unwrap_or_default()
    }

    pub fn is_bidder(&self, seat: usize) -> bool {
        self.bidders >> seat & 1 == 1
    }

    /// The seat whose cards lie face up.
    pub fn open_seat(&self) -> Option<usize> {
        (self.contract() == Contract::OpenMisere && self.tricks != [0; 4]).then(|| self.first_bidder())
    }

    /// Calls, suits or cards, according to the phase.
    pub fn legal(&self) -> Set {
        let solo_and_above = Set::from(self.higher[COP as usize]);
        match self.phase {
            Phase::Auction if self.bid == 0 && self.has(pb::Variant::NoPropAndCop) => 1 << PASS | solo_and_above,
            Phase::Auction if self.bid == 0 => 1 << PASS | 1 << PROP | solo_and_above,
            Phase::Auction if self.bid == PROP => 1 << PASS | 1 << COP | solo_and_above,
            Phase::Auction => 1 << PASS | Set::from(self.higher[self.bid as usize]),
            Phase::LateCop => 1 << PASS | 1 << COP,
            Phase::LateRaise => 1 << PASS | solo_and_above,
            Phase::TrumpChoice => 0b11110,
            Phase::Play => self.playable(self.to_move),
            Phase::Over => 0,
        }
    }

    /// The cards that a seat could add to the trick in progress.
    pub fn playable(&self, seat: usize) -> Set {
        let following = self.hands[seat] & suit_set(self.led);
        if following == 0 { self.hands[seat] } else { following }
    }

    /// The cards that would take over a trick from this one.
    pub fn beating(&self, card: u32) -> Set {
        let trumps = if suit_of(card) == self.trump {
            0
        } else {
            suit_set(self.trump)
        };
        suit_set(suit_of(card)) & !1 << card | trumps
    }

    /// Panics if the move is not legal.
    pub fn apply(&mut self, number: u32) {
        assert!(
            number < 64 && self.legal() >> number & 1 == 1,
            "move {number} is not legal in {self:?}"
        );
        self.advance(number);
    }

    /// What each seat collects. All zero until the deal is over.
    pub fn chips(&self) -> [i32; 4] {
        if self.phase != Phase::Over || self.bidders == 0 {
            return [0; 4];
        }
        let contract = self.contract();
        let over = self.bidders_tricks() as i32 - target(contract);
        let extra = match contract {
            _ if !self.has(pb::Variant::Overtricks) => 0,
            Contract::PropAndCop | Contract::Solo => over.abs(),
            Contract::Abundance | Contract::AbundanceInTrumps => (2 * over).max(-over),
            _ => 0,
        };
        let is_made = if contract.is_misere() { over == 0 } else { over >= 0 };
        let payment = (self.values[self.bid as usize] + extra) * if is_made { 1 } else { -1 };
        let payers = if contract == Contract::PropAndCop { 1 } else { 3 };
        std::array::from_fn(|seat| {
            if self.is_bidder(seat) {
                payers * payment
            } else {
                -payment
            }
        })
    }

    pub fn bidders_tricks(&self) -> u32 {
        members(self.bidders.into())
            .map(|seat| self.tricks[seat as usize])
            .sum()
    }

    fn has(&self, variant: pb::Variant) -> bool {
        self.variants >> variant as u32 & 1 == 1
    }

    fn first_bidder(&self) -> usize {
        self.bidders.trailing_zeros() as usize
    }

    fn advance(&mut self, number: u32) {
        match self.phase {
            Phase::Play => self.play(number),
            Phase::TrumpChoice => self.begin_play(number),
            _ => self.call(number),
        }
    }

    fn call(&mut self, call: u32) {
        let (seat, eldest, is_one_round) = (self.to_move, (self.dealer + 1) % 4, self.has(pb::Variant::OneRound));
        if call != PASS {
            (self.bid, self.bidders) = (call, 1 << seat | if call == COP { self.bidders } else { 0 });
        }
        if call == PASS || is_one_round {
            self.silent |= 1 << seat;
        }
        let next = (1..4)
            .map(|step| (seat + step) % 4)
            .find(|other| (self.silent | self.bidders) >> other & 1 == 0);
        match (self.phase, next) {
            (Phase::Auction, Some(next)) => self.to_move = next,
            (Phase::Auction, _) if self.bid == PROP && !self.is_bidder(eldest) => {
                (self.phase, self.to_move) = (Phase::LateCop, eldest);
            }
            (Phase::Auction | Phase::LateCop, _) if self.bid == PROP && !is_one_round => {
                (self.phase, self.to_move) = (Phase::LateRaise, self.first_bidder());
            }
            _ => match self.contract() {
                Contract::Unspecified => (self.phase, self.bid, self.bidders) = (Phase::Over, 0, 0),
                Contract::Abundance => (self.phase, self.to_move) = (Phase::TrumpChoice, self.first_bidder()),
                Contract::Misere | Contract::OpenMisere | Contract::AbundanceDeclared => self.begin_play(0),
                _ => self.begin_play(suit_of(self.turned)),
            },
        }
    }

    fn begin_play(&mut self, trump: u32) {
        let bidder_leads = self.contract() == Contract::AbundanceDeclared;
        self.to_move = if bidder_leads {
            self.first_bidder()
        } else {
            (self.dealer + 1) % 4
        };
        (self.phase, self.trump) = (Phase::Play, trump);
    }

    fn play(&mut self, card: u32) {
        let seat = self.to_move;
        self.hands[seat] &= !(1 << card);
        self.played[seat] |= 1 << card;
        if self.placed == 0 || self.beating(self.best) >> card & 1 == 1 {
            (self.best, self.winner) = (card, seat);
        }
        if self.placed == 0 {
            self.led = suit_of(card);
        } else if suit_of(card) != self.led {
            self.voids[seat] |= suit_set(self.led);
        }
        (self.placed, self.to_move) = ((self.placed + 1) % 4, (seat + 1) % 4);
        if self.placed == 0 {
            self.tricks[self.winner] += 1;
            (self.to_move, self.led) = (self.winner, 0);
            let is_lost = match self.contract() {
                Contract::AbundanceDeclared => !self.is_bidder(self.winner),
                contract => contract.is_misere() && self.is_bidder(self.winner),
            };
            if is_lost || self.played[seat].count_ones() == 13 {
                self.phase = Phase::Over;
            }
        }
    }
}

fn target(contract: Contract) -> i32 {
    match contract {
        Contract::PropAndCop => 8,
        Contract::Solo => 5,
        Contract::Abundance | Contract::AbundanceInTrumps => 9,
        Contract::AbundanceDeclared => 13,
        _ => 0,
    }
}
