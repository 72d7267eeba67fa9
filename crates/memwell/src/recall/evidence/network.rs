//! A network with one hidden layer, from a candidate's measures to its share of the evidence.
//! `memwell-lab/evidence/fit.py` writes network.json.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::recall::signals::{Bearings, Signals};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Network {
    /// It goes straight to the output, and isn't cut off at 0.
    direct: Unit,
    hidden: Vec<Unit>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Unit {
    signals: Signals,
    bearings: Bearings,
    output: f32,
}

/// The logarithm of the share, up to a constant for each turn.
pub(super) fn logit(signals: &Signals, bearings: &Bearings) -> f32 {
    static NETWORK: LazyLock<Network> = LazyLock::new(|| {
        serde_json::from_str(include_str!("network.json")).expect("the file is a constant")
    });
    let input = |unit: &Unit| unit.signals.dot(signals) + unit.bearings.dot(bearings);
    let hidden = NETWORK.hidden.iter().map(|unit| unit.output * input(unit).max(0.0));
    NETWORK.direct.output * input(&NETWORK.direct) + hidden.sum::<f32>()
}
