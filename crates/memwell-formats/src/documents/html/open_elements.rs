//! The elements that are open at a place in a page. No look-up walks the stack.

use std::collections::HashMap;

use super::elements::ElementRole;

pub(super) struct Element {
    pub(super) name: String,
    pub(super) role: ElementRole,
    /// Whether its text is left out, for its own sake or that of an element around it.
    pub(super) is_left_out: bool,
    /// For an ordered list, the next item's number.
    pub(super) number: Option<i64>,
}

#[derive(Default)]
pub(super) struct OpenElements {
    stack: Vec<Element>,
    depths_by_name: HashMap<String, Vec<usize>>,
    depths_of_blocks: Vec<usize>,
}

impl OpenElements {
    pub(super) fn push(&mut self, element: Element) {
        let depth = self.stack.len();
        self.depths_by_name.entry(element.name.clone()).or_default().push(depth);
        if element.role != ElementRole::Inline {
            self.depths_of_blocks.push(depth);
        }
        self.stack.push(element);
    }

    /// The innermost element, if it is at `depth` or deeper.
    pub(super) fn pop_from(&mut self, depth: usize) -> Option<Element> {
        let innermost = self.stack.len().checked_sub(1).filter(|last| *last >= depth)?;
        let element = self.stack.pop()?;
        self.depths_by_name.get_mut(&element.name)?.pop();
        self.depths_of_blocks.pop_if(|block| *block == innermost);
        Some(element)
    }

    /// The depth of the innermost element with one of these names.
    pub(super) fn innermost(&self, names: &[&str]) -> Option<usize> {
        names.iter().filter_map(|name| self.depths_by_name.get(*name)?.last().copied()).max()
    }

    pub(super) fn innermost_block(&self) -> Option<usize> {
        self.depths_of_blocks.last().copied()
    }

    pub(super) fn at(&mut self, depth: usize) -> Option<&mut Element> {
        self.stack.get_mut(depth)
    }

    pub(super) fn is_left_out(&self) -> bool {
        self.stack.last().is_some_and(|element| element.is_left_out)
    }
}
