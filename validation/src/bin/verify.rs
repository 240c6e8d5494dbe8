//! Prints the table of the verification tests. Its argument is the number of seeds, 10 by default.

use anyhow::{Context, Result, ensure};
use cmm_validation::{Finding, Runs, SHORTFALLS, suite};

fn main() -> Result<()> {
    let seeds = std::env::args().nth(1).map_or(Some(10), |text| text.parse().ok().filter(|&seeds| seeds > 0));
    let runs = Runs { seeds: seeds.context("the one argument is the number of seeds, from 1")? };
    println!("| test | ISO | IMO | RiMEA | expected | measured on {} seeds | holds | deviation |", runs.seeds);
    println!("|---|---|---|---|---|---|---|---|");
    let mut failures = 0;
    for test in suite() {
        let failure = |error| Finding { measured: format!("{error:#}"), holds: false };
        let Finding { measured, holds } = (test.run)(&runs).unwrap_or_else(failure);
        let (numbers, verdict) = (test.numbers.join(" | "), if holds { "yes" } else { "**no**" });
        println!("| {} | {numbers} | {} | {measured} | {verdict} | {} |", test.name, test.expected, test.deviation);
        failures += usize::from(holds == SHORTFALLS.contains(&test.name));
    }
    ensure!(failures == 0, "{failures} of the results are not those in the manual");
    Ok(())
}
