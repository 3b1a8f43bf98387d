//! Reads `arena cases`. For each it prints the layouts that the sampler gives late in the play, and their chi-square.

use std::collections::HashMap;

use bot::rules::{Deal, Phase, set_of};
use bot::{Rng, Sampler, pb};

fn report_samples(deal: &Deal) {
    let (sampler, mut rng, mut counts) = (Sampler::new(deal, deal.to_move), Rng(1), HashMap::new());
    for _ in 0..10_000 {
        *counts.entry(sampler.sample(&mut rng).hands).or_insert(0.0) += 1.0;
    }
    let expected = 10_000.0 / counts.len() as f64;
    let spread: f64 = counts.values().map(|count: &f64| (count - expected).powi(2) / expected).sum();
    print!("{} {spread}", counts.len());
}

fn main() {
    for (index, line) in std::io::stdin().lines().map(Result::unwrap).enumerate() {
        let mut numbers = line.split(' ').map(|word| word.parse::<i32>().unwrap());
        let mut take = |count: i32| numbers.by_ref().take(count as usize).collect::<Vec<_>>();
        let count = take(1)[0];
        let (variants, values) = (take(count), take(14));
        let values = values.chunks(2).map(|pair| pb::ContractValue { contract: pair[0], value: pair[1] as u32 });
        let rules = pb::Rules { variants, values: values.collect(), fine: 3 };
        let (dealer, turned) = (take(1)[0] as usize - 1, take(1)[0] as u32);
        let mut deal = Deal::new(&rules, [(); 4].map(|()| set_of(&take(13))), dealer, turned);
        for _ in 0..take(1)[0] {
            assert_eq!(deal.to_move as i32, take(1)[0] - 1, "{line}");
            let count = take(1)[0];
            assert_eq!(deal.legal(), set_of(&take(count)), "{line}");
            if index < 100 && deal.hands.iter().map(|hand| hand.count_ones()).sum::<u32>() == 10 {
                report_samples(&deal);
            }
            deal.apply(take(1)[0] as u32);
        }
        assert_eq!((deal.phase, deal.chips().to_vec()), (Phase::Over, take(4)), "{line}");
        println!();
    }
}
