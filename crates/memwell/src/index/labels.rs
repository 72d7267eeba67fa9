//! Numbers that stand for the names of sessions, speakers and tags.

use std::sync::Arc;

use foldhash::HashMap;

use super::{heap_bytes, list_bytes, table_bytes};

/// A session's, speaker's or tag's number within one index. It never decides an order.
pub(crate) type Label = u32;

/// A name is dropped with the last memory that has it.
#[derive(Default)]
pub(crate) struct Labels {
    numbers: HashMap<Arc<str>, Label>,
    /// By label, each with the number of its uses.
    names: Vec<(Arc<str>, u32)>,
    name_bytes: usize,
}

impl Labels {
    pub(crate) fn find(&self, name: &str) -> Option<Label> {
        self.numbers.get(name).copied()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, Label)> {
        self.numbers.iter().map(|(name, &label)| (&**name, label))
    }

    pub(super) fn name(&self, label: Label) -> &str {
        &self.names[label as usize].0
    }

    pub(super) fn acquire(&mut self, name: &str) -> Label {
        let label = self.find(name).unwrap_or_else(|| {
            let label = self.names.len() as Label;
            let name = Arc::from(name);
            self.name_bytes += shared_bytes(&name);
            self.numbers.insert(Arc::clone(&name), label);
            self.names.push((name, 0));
            label
        });
        self.names[label as usize].1 += 1;
        label
    }

    pub(super) fn release(&mut self, labels: impl IntoIterator<Item = Label>) {
        for label in labels {
            let (name, uses) = &mut self.names[label as usize];
            *uses -= 1;
            if *uses == 0 {
                self.name_bytes -= shared_bytes(name);
                self.numbers.remove(&std::mem::take(name));
            }
        }
    }

    pub(super) fn bytes(&self) -> usize {
        table_bytes(&self.numbers) + list_bytes(&self.names) + self.name_bytes
    }
}

/// An `Arc` keeps two counts beside its text.
fn shared_bytes(name: &str) -> usize {
    heap_bytes(2 * size_of::<usize>() + name.len())
}
