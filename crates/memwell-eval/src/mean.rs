//! Figures that are averaged over questions.

use memwell::Result;
use serde::{Serialize, Serializer};

/// Of shares from 0 to 1. It is shown as a percentage.
pub(super) type Mean = Average<100>;
/// Of counts.
pub(super) type MeanCount = Average<1>;

#[derive(Default)]
pub(super) struct Average<const SCALE: u8> {
    sum: f64,
    count: u64,
}

impl<const SCALE: u8> Average<SCALE> {
    pub(super) fn add(&mut self, value: impl Into<f64>) {
        self.sum += value.into();
        self.count += 1;
    }

    pub(super) fn is_empty(&self) -> bool {
        self.count == 0
    }

    fn value(&self) -> Option<f64> {
        let tenths = 10.0 * f64::from(SCALE) * self.sum / self.count as f64;
        (!self.is_empty()).then(|| tenths.round() / 10.0)
    }

    pub(super) fn cell(&self) -> String {
        self.value().map_or("-".into(), |value| format!("{value:.1}"))
    }

    pub(super) fn row(&self, name: impl Into<String>) -> Vec<String> {
        vec![name.into(), format!("{:>5}", self.cell()), format!("of {} questions", self.count)]
    }
}

impl<const SCALE: u8> Serialize for Average<SCALE> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.value().serialize(serializer)
    }
}
