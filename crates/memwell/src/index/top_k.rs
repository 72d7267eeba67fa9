//! Keeping the best few of many slots, at the cost of one comparison for most.

use crate::types::Slot;

/// Among equals, it keeps the later slots.
pub(crate) struct TopK {
    kept: Vec<(f32, Slot)>,
    count: usize,
    least: f32,
}

impl TopK {
    /// It keeps the best `count` of those that measure above zero.
    pub(crate) fn new(count: usize) -> Self {
        Self { kept: Vec::new(), count, least: f32::MIN_POSITIVE }
    }

    pub(crate) fn of(count: usize, measured: impl Iterator<Item = (f32, Slot)>) -> Vec<Slot> {
        let mut best = Self::new(count);
        measured.for_each(|(measure, slot)| best.offer(measure, slot, |_| true));
        best.into_slots()
    }

    /// `is_wanted` is asked only about those that would get in.
    #[inline]
    pub(crate) fn offer(&mut self, measure: f32, slot: Slot, is_wanted: impl Fn(Slot) -> bool) {
        if measure >= self.least && is_wanted(slot) {
            self.kept.push((measure, slot));
            if self.kept.len() / 2 > self.count {
                self.cut();
            }
        }
    }

    /// The slots that it has kept, ascending.
    pub(crate) fn into_slots(mut self) -> Vec<Slot> {
        self.cut();
        let mut slots: Vec<_> = self.kept.into_iter().map(|(_, slot)| slot).collect();
        slots.sort_unstable();
        slots
    }

    fn cut(&mut self) {
        if self.kept.len() > self.count {
            let order = |(measure, slot): &(f32, Slot)| {
                !(u64::from(measure.to_bits()) << 32 | u64::from(*slot))
            };
            self.least = self.kept.select_nth_unstable_by_key(self.count, order).1.0;
            self.kept.truncate(self.count);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_what_sorting_would_in_any_order() {
        let measured: Vec<_> =
            (0..2000).map(|slot| ((slot * 7919 % 101) as f32 - 9.0, slot)).collect();
        let mut sorted = measured.clone();
        sorted.retain(|(measure, _)| *measure > 0.0);
        sorted.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
        for count in [0, 1, 50, usize::MAX] {
            let mut expected: Vec<_> = sorted.iter().take(count).map(|(_, slot)| *slot).collect();
            expected.sort_unstable();
            assert_eq!(TopK::of(count, measured.iter().copied()), expected);
            assert_eq!(TopK::of(count, measured.iter().copied().rev()), expected);
        }
    }
}
