//! A player that searches: it deals the hidden cards many times, and plays out each of its moves by rules of thumb.

use std::process::ExitCode;

use bot::rules::{Deal, Phase, Set, members, suit_of, suit_set};
use bot::{Call, Card, Rng, Sampler, Strategy, Suit, Turn};

fn rank(card: u32) -> u32 {
    (card - 1) % 13 + 2
}

/// Roughly the tricks that a hand will take.
fn strength(hand: Set, trump: u32) -> f64 {
    let worth = |card| match (rank(card), suit_of(card) == trump) {
        (14, _) => 1.05,
        (13, is_trump) => [0.6, 0.9][usize::from(is_trump)],
        (12, is_trump) => [0.25, 0.6][usize::from(is_trump)],
        (11, true) => 0.4,
        _ => 0.0,
    };
    members(hand).map(worth).sum::<f64>() + (f64::from((hand & suit_set(trump)).count_ones()) - 3.2).max(0.0)
}

/// How far the lowest cards of each suit are from being safe at misère.
fn danger(hand: Set) -> f64 {
    let of_suit = |suit| {
        members(hand & suit_set(suit))
            .zip([2, 4, 6])
            .map(|(card, safe)| rank(card).saturating_sub(safe))
    };
    f64::from((1..=4).flat_map(of_suit).sum::<u32>())
}

/// How badly a layout suits the calls that were made.
fn misfit(deal: &Deal, turn: &Turn) -> f64 {
    let of_call = |(call, &caller): (Call, &i32)| {
        let seat = caller as usize - 1;
        let hand = deal.hands[seat] | deal.played[seat];
        let tricks = strength(
            hand,
            if deal.trump == 0 {
                suit_of(deal.turned)
            } else {
                deal.trump
            },
        );
        let shortfall = match call {
            _ if caller == turn.seat => 0.0,
            Call::Pass if deal.bid <= Call::Cop as u32 && !deal.is_bidder(seat) => tricks - 3.0,
            Call::Pass => tricks - 4.6,
            Call::Prop | Call::Cop => (2.8 - tricks).max(tricks - 4.6),
            Call::Solo => 4.3 - tricks,
            Call::Misere | Call::OpenMisere => (danger(hand) - 8.0) / 4.0,
            _ => 7.5 - tricks,
        };
        shortfall.max(0.0)
    };
    turn.calls().zip(&turn.callers).map(of_call).sum()
}

fn quick_call(deal: &Deal) -> u32 {
    let tricks = strength(deal.hands[deal.to_move], suit_of(deal.turned));
    let wishes = [(Call::Solo, 4.6), (Call::Cop, 2.8), (Call::Prop, 3.0)];
    let wish = wishes
        .into_iter()
        .find(|&(call, needs)| tricks >= needs && deal.legal() >> call as u32 & 1 == 1);
    wish.map_or(Call::Pass, |(call, _)| call) as u32
}

/// It sees all the hands.
fn quick_card(deal: &Deal) -> u32 {
    let (seat, legal) = (deal.to_move, deal.legal());
    let is_ours = |other| deal.is_bidder(other) == deal.is_bidder(seat);
    let foes = (1..4 - deal.placed as usize)
        .map(|step| (seat + step) % 4)
        .filter(|&other| !is_ours(other));
    let cheapest = |cards| members(cards).min_by_key(|&card| (suit_of(card) == deal.trump, rank(card)));
    let winners = if deal.placed == 0 {
        legal
    } else {
        legal & deal.beating(deal.best)
    };
    if deal.contract().is_misere() {
        let is_safe = !deal.is_bidder(seat) && deal.placed > 0 && foes.count() == 0 && is_ours(deal.winner);
        let highest = members(if is_safe { legal } else { legal & !winners }).max_by_key(|&card| rank(card));
        return highest.or(cheapest(legal)).unwrap();
    }
    let holds = |card: u32| {
        let led = suit_set(if deal.placed == 0 { suit_of(card) } else { deal.led });
        let mut hands = foes.clone().map(|foe| deal.hands[foe]);
        hands.all(|hand| (if hand & led == 0 { hand } else { hand & led }) & deal.beating(card) == 0)
    };
    let sure = members(winners)
        .filter(|&card| holds(card))
        .fold(0, |set, card| set | 1 << card);
    let choices = if deal.placed > 0 {
        [
            if is_ours(deal.winner) && holds(deal.best) {
                0
            } else {
                sure
            },
            0,
        ]
    } else {
        let trumps = suit_set(deal.trump);
        let should_draw = deal.is_bidder(seat) && foes.clone().any(|foe| deal.hands[foe] & trumps != 0);
        let longest = (1..=4)
            .map(|suit| legal & suit_set(suit))
            .max_by_key(|cards| cards.count_ones());
        [
            if should_draw && sure & trumps != 0 {
                sure & trumps
            } else {
                sure & !trumps
            },
            longest.unwrap(),
        ]
    };
    choices.into_iter().chain([legal]).find_map(cheapest).unwrap()
}

/// For `seat`. In the play, tricks count a little too, since they show the better card in fewer playouts.
fn play_out(mut deal: Deal, seat: usize, trick_worth: f64) -> f64 {
    while deal.phase != Phase::Over {
        deal.apply(match deal.phase {
            Phase::Play => quick_card(&deal),
            Phase::TrumpChoice => (1..=4)
                .max_by_key(|&suit| (deal.hands[deal.to_move] & suit_set(suit)).count_ones())
                .unwrap(),
            _ => quick_call(&deal),
        });
    }
    let side = if deal.is_bidder(seat) != deal.contract().is_misere() {
        1.0
    } else {
        -1.0
    };
    f64::from(deal.chips()[seat]) + side * trick_worth * f64::from(deal.bidders_tricks())
}

fn best_move(turn: &Turn, moves: Set) -> i32 {
    let (seen, mut rng): (Deal, Rng) = (Deal::seen_in(turn), turn.rng());
    let sampler = Sampler::new(&seen, seen.to_move);
    let is_play = seen.phase == Phase::Play;
    let mut totals = [0.0; 53];
    for _ in 0..turn.number_parameter("samples", 100.0) as usize * if is_play { 1 } else { 4 } {
        let layouts = (0..8)
            .map(|_| sampler.sample(&mut rng))
            .map(|deal| (misfit(&deal, turn), deal));
        let (_, layout) = layouts.min_by(|one, other| one.0.total_cmp(&other.0)).unwrap();
        for number in members(moves) {
            let mut deal = layout;
            deal.apply(number);
            totals[number as usize] += play_out(deal, seen.to_move, if is_play { 0.2 } else { 0.0 });
        }
    }
    members(moves)
        .min_by(|&one, &other| totals[other as usize].total_cmp(&totals[one as usize]))
        .unwrap() as i32
}

struct Searcher;

impl Strategy for Searcher {
    fn bid(&mut self, turn: &Turn) -> Call {
        // The quick defence at misère is weak, so that is tried only on a hand that is plainly low.
        let seen = Deal::seen_in(turn);
        let misere = Set::from(danger(seen.hands[seen.to_move]) > 9.0) << Call::Misere as u32;
        Call::try_from(best_move(
            turn,
            seen.legal() & !misere & !(1 << Call::OpenMisere as u32),
        ))
        .unwrap()
    }

    fn choose_trump(&mut self, turn: &Turn) -> Suit {
        Suit::try_from(best_move(turn, Deal::seen_in(turn).legal())).unwrap()
    }

    fn play(&mut self, turn: &Turn) -> Card {
        Card::try_from(best_move(turn, Deal::seen_in(turn).legal())).unwrap()
    }
}

fn main() -> ExitCode {
    bot::serve(Box::new(Searcher))
}
