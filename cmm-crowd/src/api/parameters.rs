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
    /// In seconds: how far ahead it foresees where others will be.
    anticipation_time = 0.702 in 0.0..=2.0,
    /// The turn from someone ahead whom it is about to touch.
    avoidance = 0.382 in 0.0..=10.0,
    /// In metres: the foreseen gap at which that turn begins.
    avoidance_range = 0.411 in 0.1..=1.6,
    /// The further turn from someone who is going the other way.
    oncoming_avoidance = 2.423 in 0.0..=10.0,
    /// In metres: it passes on the right of oncomers who are up to this far to its right.
    keep_right = 1.0 in -1.0..=1.0,
    /// The turn towards those ahead who are going its way, and from those who are not.
    following = 0.321 in 0.0..=5.0,
    /// The turn from someone who touches its side.
    spacing = 0.997 in 0.0..=10.0,
    /// In metres: the gap at which that turn begins.
    spacing_range = 0.206 in 0.05..=1.6,
    /// The turn from a wall that it touches.
    wall_avoidance = 1.619 in 0.0..=10.0,
    /// In metres: the gap at which that turn begins.
    wall_range = 0.505 in 0.05..=1.6,
    /// In seconds: how long it takes to make a turn that it has decided on.
    turning_time = 1.339 in 0.05..=2.0,
    /// In seconds: how long it takes to get up to speed.
    relaxation_time = 0.079 in 0.05..=2.0,
    /// In seconds, kept to whoever is in its way.
    time_gap = 2.325 in 0.1..=5.0,
    /// The same, at an urgency of 1.
    urgent_time_gap = 1.303 in 0.1..=5.0,
    /// In metres, kept to them even at a standstill.
    standing_gap = 0.068 in 0.0..=1.0,
    /// The same, at an urgency of 1.
    urgent_standing_gap = 0.025 in 0.0..=1.0,
    /// The share by which it closes a gap faster if the other is oncoming, and so will turn aside.
    oncoming_haste = 1.308 in 0.0..=5.0,
    /// The share of that agent's speed that it counts on.
    leader_share = 0.469 in 0.0..=1.0,
    /// In m/s: how much faster it goes if their ways merge or cross, and it is further on.
    precedence = 1.292 in 0.0..=3.0,
    /// Someone is in its way within this share of their two radii to either side.
    lane_width = 0.442 in 0.1..=1.5,
    /// How much the crowd ahead slows it.
    crowding = 0.028 in 0.0..=5.0,
    /// The same, at an urgency of 1.
    urgent_crowding = 0.02 in 0.0..=5.0,
    /// In m/s: it moves on at this speed, whoever is in its way.
    least_speed = 0.06 in 0.0..=0.5,
    /// In m/s: it edges past someone who is not going its way this much faster.
    edging_speed = 0.113 in 0.0..=1.0,
}
