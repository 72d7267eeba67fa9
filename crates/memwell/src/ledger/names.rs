//! Which names are one entity.

use foldhash::HashMap;

use crate::types::built_in::USER;
use crate::types::{Merge, Name, NameKey};

const FIRST_PERSON: [&str; 7] = ["I", "me", "myself", "the user", "我", "用户", "使用者"];

/// The merges that stood at one time.
#[derive(Clone, Default)]
pub(crate) struct Names {
    /// For every name in a merge, its own spelling and its entity.
    merged: HashMap<NameKey, (String, Name)>,
}

impl Names {
    pub(crate) fn at(merges: &[Merge], micros: i64) -> Self {
        let stands = |merge: &&Merge| {
            merge.merged_at <= micros && merge.undone_at.is_none_or(|at| at > micros)
        };
        let mut names = Self::default();
        merges.iter().filter(stands).for_each(|merge| names.merge(&merge.alias, &merge.entity));
        names
    }

    pub(crate) fn merge(&mut self, alias: &Name, entity: &Name) {
        let [old, new] = [alias, entity].map(|name| {
            let alone = || (name.spelling.clone(), name.clone());
            self.merged.entry(name.key).or_insert_with(alone).1.clone()
        });
        let moved = self.merged.values_mut().filter(|(_, entity)| entity.key == old.key);
        moved.for_each(|(_, entity)| *entity = new.clone());
    }

    pub(crate) fn entity(&self, key: NameKey) -> NameKey {
        self.merged.get(&key).map_or(key, |(_, entity)| entity.key)
    }

    pub(crate) fn spelling<'a>(&'a self, name: &'a Name) -> &'a str {
        self.merged.get(&name.key).map_or(&name.spelling, |(_, entity)| &entity.spelling)
    }

    /// Every name of the entity that goes by this one.
    pub(crate) fn all_of(&self, name: NameKey) -> impl Iterator<Item = NameKey> {
        let entity = self.entity(name);
        self.aliases(entity).map(|(key, _)| key).chain([entity])
    }

    /// The entity's other names.
    pub(crate) fn aliases(&self, entity: NameKey) -> impl Iterator<Item = (NameKey, &str)> {
        (self.merged.iter())
            .filter(move |(key, (_, of))| of.key == entity && **key != entity)
            .map(|(key, (spelling, _))| (*key, spelling.as_str()))
    }
}

/// The name as it is stored: trimmed, and with "I" made the speaker or else the space's person.
pub(crate) fn name_of(spelling: &str, speaker: Option<&str>) -> Name {
    let name = Name::from(spelling.trim().to_owned());
    let is_user = FIRST_PERSON.iter().chain([&USER]).any(|word| NameKey::of(word) == name.key);
    // In capitals it is an abbreviation, as of Maine.
    if is_user && name.spelling != "ME" {
        speaker.unwrap_or(USER).trim().to_owned().into()
    } else {
        name
    }
}
