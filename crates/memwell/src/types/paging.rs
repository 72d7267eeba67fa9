//! Reading a list a page at a time.

use super::{Error, ErrorKind, Result};

const CURSOR_PREFIX: &str = "after.";

/// Which part of a list to return; see [`crate::Memwell::paged`]. By default, all of it.
///
/// A cursor names the last item of the page before, so that writes in between shift nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Paging {
    /// The most items to return.
    pub limit: Option<usize>,
    /// An earlier reply's `next`.
    pub cursor: Option<String>,
}

impl Paging {
    /// Up to `limit` items, from the start or after a reply's `next`.
    pub fn new(limit: usize, cursor: Option<String>) -> Self {
        Self { limit: Some(limit), cursor }
    }

    /// The name of the last item of the page before.
    pub(crate) fn after(&self) -> Result<Option<&str>> {
        let foreign = || {
            Error::invalid("the cursor is not one of this list's")
                .with_hint("give a reply's `next`")
        };
        let cursor = self.cursor.as_deref();
        cursor.map(|cursor| cursor.strip_prefix(CURSOR_PREFIX).ok_or_else(foreign)).transpose()
    }

    /// The page at the start of `rest`, and the cursor of the next.
    pub(crate) fn take<T>(
        &self,
        mut rest: impl Iterator<Item = T>,
        name: impl Fn(&T) -> String,
    ) -> (Vec<T>, Option<String>) {
        let page: Vec<_> = rest.by_ref().take(self.limit.unwrap_or(usize::MAX).max(1)).collect();
        let next =
            rest.next().and(page.last()).map(|last| format!("{CURSOR_PREFIX}{}", name(last)));
        (page, next)
    }

    /// The page of a whole list, and the cursor of the next.
    pub(crate) fn cut<T>(
        &self,
        all: Vec<T>,
        name: impl Fn(&T) -> String,
    ) -> Result<(Vec<T>, Option<String>)> {
        let start = match self.after()? {
            Some(last) => {
                all.iter().position(|item| name(item) == last).ok_or_else(Self::gone)? + 1
            }
            None => 0,
        };
        Ok(self.take(all.into_iter().skip(start), name))
    }

    /// As `cut`, for a list in the order of its names, which goes on even if the last item has gone.
    pub(crate) fn cut_sorted<T>(
        &self,
        all: Vec<T>,
        name: impl Fn(&T) -> String,
    ) -> Result<(Vec<T>, Option<String>)> {
        let start =
            self.after()?.map_or(0, |last| all.partition_point(|item| *name(item) <= *last));
        Ok(self.take(all.into_iter().skip(start), name))
    }

    pub(crate) fn gone() -> Error {
        Error::new(ErrorKind::Conflict, "the last item of the page before has gone")
            .with_hint("list again from the start")
    }
}
