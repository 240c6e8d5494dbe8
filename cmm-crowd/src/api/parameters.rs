//! The numbers of the default model.

use serde::{Deserialize, Serialize};

use crate::api::error::{CrowdError, in_range};

macro_rules! parameters {
    ($(#[doc = $doc:literal] $name:ident = $default:literal in $least:literal..=$most:literal,)*) => {
        /// The parameters of [`Model::Anticipation`](crate::Model::Anticipation). The defaults were fitted to
        /// filmed experiments. A turn is the tangent of the angle by which an agent leaves its way.
        #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct Parameters {
            $(
                #[doc = $doc]
                #[doc = concat!("From ", $least, " to ", $most, ". The default is ", $default, ".")]
                pub $name: f64,
            )*
        }

        impl Default for Parameters {
            fn default() -> Self {
                Self { $($name: $default,)* }
            }
        }

        impl Parameters {
            /// Each parameter's name, value and range.
            #[doc(hidden)]
            pub fn entries(&mut self) -> Vec<(&'static str, &mut f64, [f64; 2])> {
                vec![$((stringify!($name), &mut self.$name, [$least, $most]),)*]
            }

            pub(crate) fn check(&self) -> Result<(), CrowdError> {
                $(in_range(stringify!($name), self.$name, $least..=$most)?;)*
                Ok(())
            }

            pub(crate) fn rounded(&self) -> Coefficients {
                Coefficients { $($name: self.$name as f32,)* }
            }
        }

        /// The parameters, as the kernels take them.
        #[derive(Clone, Copy)]
        pub struct Coefficients {
            $(pub $name: f32,)*
        }
    };
}

parameters! {
    /// The share that it makes, in a crowd, of the dodge that would clear another.
    avoidance = 0.534 in 0.0..=3.0,
    /// The gap that a dodge is to leave, as a share of the two radii.
    margin = 0.521 in 0.0..=2.0,
    /// In seconds: how long it takes to begin or end a dodge.
    dodging_time = 0.291 in 0.1..=0.5,
    /// The turn from someone just ahead who is going the other way.
    oncoming_avoidance = 1.22 in 0.0..=10.0,
    /// In metres: it turns right for oncomers who are up to this far to its right.
    keep_right = 1.638 in -2.0..=2.0,
    /// In counterflow or a passage: the turn towards those ahead who are going its way, and from those who are not.
    following = 0.821 in 0.0..=5.0,
    /// The turn from someone who touches its side.
    spacing = 2.486 in 0.0..=10.0,
    /// In metres: the gap at which that turn begins.
    spacing_range = 0.32 in 0.05..=1.6,
    /// The turn from a wall that it touches.
    wall_avoidance = 1.914 in 0.0..=10.0,
    /// In metres: the gap at which that turn begins.
    wall_range = 0.42 in 0.05..=1.6,
    /// In seconds: how long it takes to make those turns.
    drifting_time = 1.301 in 0.05..=3.0,
    /// In seconds: how long it takes to get up to speed.
    relaxation_time = 0.23 in 0.1..=2.0,
    /// In seconds, kept to whoever is in its way.
    time_gap = 1.51 in 0.1..=5.0,
    /// The same, at an urgency of 1.
    urgent_time_gap = 0.836 in 0.1..=5.0,
    /// In metres, kept to them even at a standstill.
    standing_gap = 0.227 in 0.0..=1.0,
    /// The same, at an urgency of 1.
    urgent_standing_gap = 0.091 in 0.0..=1.0,
    /// The share by which it closes a gap faster if the other is oncoming, and so will turn aside.
    oncoming_haste = 1.35 in 0.0..=5.0,
    /// The share of that agent's speed that it counts on.
    leader_share = 0.88 in 0.0..=1.0,
    /// In m/s: how much faster it goes if their ways merge or cross, and it is further on.
    precedence = 2.576 in 0.0..=3.0,
    /// Someone is in its way within this share of their two radii to either side.
    lane_width = 0.801 in 0.1..=1.5,
    /// How much the crowd ahead slows it.
    crowding = 0.011 in 0.0..=5.0,
    /// The same, at an urgency of 1.
    urgent_crowding = 0.015 in 0.0..=5.0,
    /// In m/s: it moves on at this speed, whoever is in its way.
    least_speed = 0.052 in 0.0..=0.5,
    /// In m/s: it edges past someone who is not going its way this much faster.
    edging_speed = 0.22 in 0.0..=1.0,
}
