//! Tells which entries are the same as at the last sync, which were edited, and which are new.

use std::collections::{HashMap, VecDeque};

use similar::TextDiff;

use crate::state::{Digest, Link};

const LEAST_LIKENESS: f32 = 0.5;
/// Comparing is quadratic, so among many entries only those nearby are compared.
const MOST_COMPARED: usize = 2500;
const MOST_COMPARED_BYTES: usize = 400;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Pair {
    Same(Link),
    Edited(Link),
    New,
}

/// One file, at the last sync and now.
pub(crate) struct Sides<'a> {
    /// The file's links at the last sync. Those left after pairing have been deleted from it.
    pub(crate) links: Vec<Option<Link>>,
    pub(crate) entries: Vec<(Digest, &'a str)>,
}

/// For each file, a pair for each entry. An entry may have moved to another file.
pub(crate) fn pair<'a>(
    files: &mut [Sides],
    text_of: impl Fn(&Link) -> Option<&'a str>,
) -> Vec<Vec<Pair>> {
    let mut pairs: Vec<_> = files.iter().map(|file| vec![Pair::New; file.entries.len()]).collect();
    let before: Vec<Vec<_>> = files
        .iter()
        .map(|file| file.links.iter().flatten().map(|link| link.entry.clone()).collect())
        .collect();
    for (file, pairs) in files.chunks_mut(1).zip(pairs.chunks_mut(1)) {
        pair_equals(file, pairs);
    }
    pair_equals(files, &mut pairs);
    for ((file, pairs), before) in files.iter_mut().zip(&mut pairs).zip(before) {
        pair_alike(file, pairs, &text_of);
        pair_by_place(file, pairs, &before);
    }
    pairs
}

fn pair_equals(files: &mut [Sides], pairs: &mut [Vec<Pair>]) {
    let mut free = HashMap::<Digest, VecDeque<_>>::new();
    for (file, sides) in files.iter().enumerate() {
        for (at, link) in
            sides.links.iter().enumerate().filter_map(|(at, link)| Some((at, link.as_ref()?)))
        {
            free.entry(link.entry.clone()).or_default().push_back((file, at));
        }
    }
    for (file, pairs) in pairs.iter_mut().enumerate() {
        for (at, pair) in pairs.iter_mut().enumerate().filter(|(_, pair)| **pair == Pair::New) {
            let found = free.get_mut(&files[file].entries[at].0).and_then(VecDeque::pop_front);
            *pair = found
                .and_then(|(file, at)| files[file].links[at].take())
                .map_or(Pair::New, Pair::Same);
        }
    }
}

fn pair_alike<'a>(
    file: &mut Sides,
    pairs: &mut [Pair],
    text_of: &impl Fn(&Link) -> Option<&'a str>,
) {
    let start = |text: &'_ str| text[..text.floor_char_boundary(MOST_COMPARED_BYTES)].to_owned();
    let old: Vec<_> = file
        .links
        .iter()
        .enumerate()
        .filter_map(|(at, link)| Some((at, start(text_of(link.as_ref()?)?))))
        .collect();
    let new: Vec<_> = (0..pairs.len()).filter(|&at| pairs[at] == Pair::New).collect();
    let mut alike = Vec::new();
    let reach = (MOST_COMPARED / old.len().max(1)).max(1);
    for (rank, (link, text)) in old.iter().enumerate() {
        let middle = rank * new.len() / old.len();
        let near = &new[middle.saturating_sub(reach)..new.len().min(middle + reach + 1)];
        let likeness = |&entry: &usize| {
            (TextDiff::from_chars(text, &start(file.entries[entry].1)).ratio(), *link, entry)
        };
        alike.extend(near.iter().map(likeness).filter(|(ratio, ..)| *ratio >= LEAST_LIKENESS));
    }
    alike.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, link, entry) in alike {
        if let Some(link) = file.links[link].take_if(|_| pairs[entry] == Pair::New) {
            pairs[entry] = Pair::Edited(link);
        }
    }
}

/// One entry in the place of one other, between the same neighbours.
fn pair_by_place(file: &mut Sides, pairs: &mut [Pair], before: &[Digest]) {
    let was = |at: Option<usize>| match pairs.get(at?)? {
        Pair::Same(link) | Pair::Edited(link) => Some(Some(link.entry.clone())),
        Pair::New => Some(None),
    };
    let new: HashMap<_, _> = (0..pairs.len())
        .filter(|&at| pairs[at] == Pair::New)
        .map(|at| ((was(at.checked_sub(1)), was(Some(at + 1))), at))
        .collect();
    let neighbour = |at: Option<usize>| before.get(at?).cloned().map(Some);
    for (at, link) in file.links.iter_mut().enumerate() {
        let entry = new.get(&(neighbour(at.checked_sub(1)), neighbour(Some(at + 1))));
        if let Some(&entry) = entry.filter(|&&entry| pairs[entry] == Pair::New)
            && let Some(link) = link.take()
        {
            pairs[entry] = Pair::Edited(link);
        }
    }
}
