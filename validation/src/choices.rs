//! Tests of which exit or route people take.

use anyhow::Result;

use crate::runs::{Runs, Values};
use crate::{Finding, Test};

pub const TESTS: [Test; 5] = [
    Test {
        name: "assigned exits",
        numbers: ["8", "10", "10"],
        expected: "15 and 8 people take their own exits",
        deviation: "",
        run: assigned_exits,
    },
    Test {
        name: "an exit closes",
        numbers: ["9", "", ""],
        expected: "nobody uses it",
        deviation: "there are ten people, and not one",
        run: exit_closes,
    },
    Test {
        name: "familiar exit",
        numbers: ["16", "", ""],
        expected: "it is used more",
        deviation: "100 people come one by one",
        run: familiar_exit,
    },
    Test {
        name: "route by another floor",
        numbers: ["17", "", "14"],
        expected: "the choice is stated: people take the way that takes less time, stairs included",
        deviation: "the plan is our own",
        run: another_floor,
    },
    Test {
        name: "exit choice",
        numbers: ["", "", "11"],
        expected: "of 1,000, at least 600 take the near exit and at least 200 the far one",
        deviation: "",
        run: exit_choice,
    },
];

fn counts([one, other]: [Values; 2], holds: fn(&Values, &Values) -> bool) -> Finding {
    Finding { measured: format!("{} and {}", one.show(0), other.show(0)), holds: holds(&one, &other) }
}

fn assigned_exits(runs: &Runs) -> Result<Finding> {
    let counted = runs.figures("assigned-exits", &[], ["main.count", "side.count"])?;
    Ok(counts(counted, |main, secondary| main.are_within(15.0, 15.0) && secondary.are_within(8.0, 8.0)))
}

fn exit_closes(runs: &Runs) -> Result<Finding> {
    let [closed] = runs.figures("exit-closes", &[], ["exit.near.count"])?;
    let [open] = runs.figures("exit-closes", &[("exit.near.closes", "[]")], ["exit.near.count"])?;
    let measured = format!("{} use it; {} if it stays open", closed.show(0), open.show(0));
    Ok(Finding { measured, holds: closed.max() == 0.0 && open.min() > 5.0 })
}

fn familiar_exit(runs: &Runs) -> Result<Finding> {
    let counted = runs.figures("familiar-exit", &[], ["exit.familiar.count", "exit.other.count"])?;
    Ok(counts(counted, |familiar, other| familiar.min() > other.max() && other.min() > 0.0))
}

fn another_floor(runs: &Runs) -> Result<Finding> {
    let [upper, ground] = runs.figures("another-floor", &[], ["upper.count", "ground.count"])?;
    let measured = format!("{} by the upper floor (36 m), {} by the ground (84 m)", upper.show(0), ground.show(0));
    Ok(Finding { measured, holds: upper.min() == 10.0 })
}

fn exit_choice(runs: &Runs) -> Result<Finding> {
    let counted = runs.figures("exit-choice", &[], ["near.count", "far.count"])?;
    Ok(counts(counted, |near, far| near.min() >= 600.0 && far.min() >= 200.0))
}
