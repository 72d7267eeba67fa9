use foldhash::HashMap;

use super::{heap_bytes, list_bytes, table_bytes};

/// A session's, speaker's or tag's number within one index. It never decides an order.
pub(crate) type Label = u32;

/// Numbers for names. A name is dropped with the last memory that has it.
#[derive(Default)]
pub(crate) struct Labels {
    numbers: HashMap<String, Label>,
    uses: Vec<u32>,
    name_bytes: usize,
}

impl Labels {
    pub(crate) fn find(&self, name: &str) -> Option<Label> {
        self.numbers.get(name).copied()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, Label)> {
        self.numbers.iter().map(|(name, &label)| (name.as_str(), label))
    }

    pub(super) fn acquire(&mut self, name: String) -> Label {
        let label = *self.numbers.entry(name).or_insert_with_key(|name| {
            self.name_bytes += heap_bytes(name.len());
            self.uses.push(0);
            (self.uses.len() - 1) as Label
        });
        self.uses[label as usize] += 1;
        label
    }

    pub(super) fn release(&mut self, labels: impl Iterator<Item = Label>) {
        labels.for_each(|label| self.uses[label as usize] -= 1);
        self.numbers.retain(|_, label| self.uses[*label as usize] > 0);
        self.name_bytes = self.numbers.keys().map(|name| heap_bytes(name.len())).sum();
    }

    pub(super) fn bytes(&self) -> usize {
        table_bytes(&self.numbers) + list_bytes(&self.uses) + self.name_bytes
    }
}
