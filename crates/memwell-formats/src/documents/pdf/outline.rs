//! The outline's entries, as the headings of pages.
//!
//! The library's own walk never ends where entries form a ring.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ptr;

use lopdf::{Dictionary, Object, ObjectId, decode_text_string};

use super::file::PdfFile;
use crate::documents::headings::Headings;

const MAX_LEVEL: usize = 6;

/// The headings of each page that an entry points to.
pub(super) struct Outline(BTreeMap<u32, Paths>);

struct Paths {
    first: Vec<String>,
    last: Vec<String>,
}

impl Outline {
    pub(super) fn read(file: &PdfFile, pages: &BTreeMap<u32, ObjectId>) -> Self {
        let mut outline = BTreeMap::new();
        let Ok(catalog) = file.document.catalog() else { return Self(outline) };
        let numbers: HashMap<_, _> = pages.iter().map(|(number, id)| (*id, *number)).collect();
        let named = named_destinations(file, catalog);
        let mut headings = Headings::default();
        let mut seen = HashSet::new();
        let root = file.dictionary(catalog, b"Outlines");
        let mut waiting = vec![(root.and_then(|root| file.dictionary(root, b"First")), 1)];
        while let Some((entry, level)) = waiting.pop() {
            let is_new = |entry: &&Dictionary| seen.insert(ptr::from_ref(*entry));
            let Some(entry) = entry.filter(|_| level <= MAX_LEVEL).filter(is_new) else { continue };
            waiting.push((file.dictionary(entry, b"Next"), level));
            waiting.push((file.dictionary(entry, b"First"), level + 1));
            let title = file.get(entry, b"Title").and_then(|title| decode_text_string(title).ok());
            headings.enter(level, &title.unwrap_or_default());
            if let Some(number) = target(file, entry, &named).and_then(|id| numbers.get(&id)) {
                let paths = Paths { first: headings.path(), last: Vec::new() };
                outline.entry(*number).or_insert(paths).last = headings.path();
            }
        }
        Self(outline)
    }

    /// The headings of the page's first entry, or else of the last entry before it.
    pub(super) fn headings(&self, page: u32) -> Vec<String> {
        match self.0.range(..=page).next_back() {
            Some((start, paths)) if *start == page => paths.first.clone(),
            Some((_, paths)) => paths.last.clone(),
            None => Vec::new(),
        }
    }
}

fn target(file: &PdfFile, entry: &Dictionary, named: &HashMap<&[u8], &Object>) -> Option<ObjectId> {
    let place = file.get(entry, b"Dest").or_else(|| file.get(file.dictionary(entry, b"A")?, b"D"));
    let place = match place? {
        Object::Name(name) | Object::String(name, _) => {
            file.resolve(named.get(name.as_slice())?)?
        }
        direct => direct,
    };
    let place = place.as_dict().map_or(Some(place), |wrapper| file.get(wrapper, b"D"))?;
    place.as_array().ok()?.first()?.as_reference().ok()
}

fn named_destinations<'a>(
    file: &'a PdfFile,
    catalog: &'a Dictionary,
) -> HashMap<&'a [u8], &'a Object> {
    let listed = file.dictionary(catalog, b"Dests").into_iter().flatten();
    let mut named: HashMap<_, _> = listed.map(|(name, place)| (name.as_slice(), place)).collect();
    let tree = file.dictionary(catalog, b"Names").and_then(|it| file.dictionary(it, b"Dests"));
    let mut waiting = Vec::from_iter(tree);
    let mut seen = HashSet::new();
    while let Some(node) = waiting.pop() {
        let (pairs, _) = file.array(node, b"Names").as_chunks();
        named.extend(pairs.iter().filter_map(|[name, place]| Some((name.as_str().ok()?, place))));
        let kids = file.array(node, b"Kids").iter();
        let kids = kids.filter_map(|kid| file.resolve(kid)?.as_dict().ok());
        waiting.extend(kids.filter(|kid| seen.insert(ptr::from_ref(*kid))));
    }
    named
}
