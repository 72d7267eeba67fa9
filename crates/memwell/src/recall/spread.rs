//! The mean and the standard deviation of some values, for standardising them.

pub(super) struct Spread {
    mean: f32,
    deviation: f32,
}

impl Spread {
    /// `slack` keeps tiny differences among few values from being blown up.
    pub(super) fn of(values: impl Iterator<Item = f32>, slack: f32) -> Self {
        let add =
            |(n, sum, squares), x: f32| (n + 1.0, sum + f64::from(x), squares + f64::from(x * x));
        let (count, sum, squares): (f64, f64, f64) = values.fold((0.0, 0.0, 0.0), add);
        let mean = sum / count.max(1.0);
        let variance = (squares / count.max(1.0) - mean * mean).max(0.0);
        Self { mean: mean as f32, deviation: variance.sqrt() as f32 + slack }
    }

    #[inline]
    pub(super) fn standardise(&self, value: f32) -> f32 {
        (value - self.mean) / self.deviation
    }
}
