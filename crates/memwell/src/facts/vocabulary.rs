//! A space's ontology, made ready for looking things up.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{Key, Name, Terms, built_in, snake_case};
use crate::error::quoted;
use crate::{Error, Ontology, Result};

const SEE_ONTOLOGY: &str = "`memwell ontology show` lists what the space accepts";

pub(crate) struct Vocabulary {
    /// The space's own, and unless that is strict, the built-in one under it.
    pub(crate) ontology: Ontology,
    /// By each of their names.
    relations: HashMap<Key, Known>,
}

#[derive(Clone)]
pub(crate) struct Known {
    pub(crate) name: Name,
    pub(crate) single: bool,
    pub(crate) opposite: Option<Key>,
}

impl Vocabulary {
    pub(crate) fn new(own: Option<&Ontology>) -> Self {
        let own = own.cloned().unwrap_or_default();
        let built_in = if own.strict { Ontology::default() } else { built_in::ontology() };
        let mut relations = HashMap::default();
        for layer in [&built_in.relations, &own.relations] {
            let known = layer.iter().map(|(name, relation)| {
                let (single, opposite) = (relation.single, relation.opposite.as_deref());
                (
                    Known { name: name.clone().into(), single, opposite: opposite.map(Key::of) },
                    relation,
                )
            });
            // A relation's own name beats another's alias.
            for (known, relation) in known.clone() {
                relations.extend(relation.aliases.iter().map(|a| (Key::of(a), known.clone())));
            }
            relations.extend(known.map(|(known, _)| (known.name.key, known)));
        }
        let mut ontology = Ontology { strict: own.strict, ..built_in };
        ontology.types.extend(own.types);
        ontology.relations.extend(own.relations);
        Self { ontology, relations }
    }

    /// Twice, since a built-in alias may lead to a name that the space has redefined.
    pub(crate) fn relation(&self, key: Key) -> Option<&Known> {
        self.relations.get(&self.relations.get(&key)?.name.key)
    }

    pub(crate) fn relation_key(&self, key: Key) -> Key {
        self.relation(key).map_or(key, |known| known.name.key)
    }

    pub(crate) fn relation_of(&self, terms: &Terms) -> Option<Key> {
        terms.relation.as_ref().map(|name| self.relation_key(name.key))
    }

    pub(crate) fn accepts_type(&self, name: &str) -> bool {
        !self.ontology.strict || self.ontology.types.contains_key(name)
    }

    pub(crate) fn check_type(&self, name: &str) -> Result<()> {
        match self.accepts_type(name) {
            true => Ok(()),
            false => Err(misfit(format!("it has no type {}", quoted(name)))),
        }
    }

    /// Fills in the types that the relation implies. A strict ontology rejects what doesn't fit.
    pub(crate) fn fit(
        &self,
        terms: &mut Terms,
        type_of: impl Fn(Key) -> Option<String>,
    ) -> Result<()> {
        let name = terms.relation.as_ref().map(|relation| relation.spelling.as_str());
        let Some((name, relation)) = name.and_then(|n| self.ontology.relations.get_key_value(n))
        else {
            return match name {
                _ if !self.ontology.strict => Ok(()),
                Some(name) => Err(misfit(format!("it has no relation {}", quoted(name)))),
                None => Err(misfit("a fact needs a relation and an object")),
            };
        };
        for (side, entity, stated, allowed) in [
            ("subject", Some(&terms.subject), &mut terms.subject_type, &relation.domain),
            ("object", terms.object.as_ref(), &mut terms.object_type, &relation.range),
        ] {
            let Some(entity) = entity else { continue };
            stated.as_deref().map_or(Ok(()), |stated| self.check_type(stated))?;
            let known = type_of(entity.key).filter(|known| self.accepts_type(known));
            let fits = |found: &String| allowed.iter().any(|wanted| self.is_a(found, wanted));
            // What is only known to be a place may well be a city.
            let may_fit = |found: &String| allowed.iter().any(|wanted| self.is_a(wanted, found));
            let wrong = (stated.as_ref().filter(|stated| !fits(stated)))
                .or(known.as_ref().filter(|known| !fits(known) && !may_fit(known)));
            if let Some(wrong) = wrong.filter(|_| self.ontology.strict && !allowed.is_empty()) {
                let (entity, allowed) = (quoted(&entity.spelling), allowed.join(" or "));
                return Err(misfit(format!(
                    "the {side} of {name} is of the type {allowed}, and {entity} is of the type {wrong}"
                )));
            }
            if let ([only], None) = (&allowed[..], &stated) {
                *stated = Some(only.clone());
            }
        }
        Ok(())
    }

    pub(crate) fn is_a(&self, name: &str, ancestor: &str) -> bool {
        let (mut found, mut next) = (vec![name], 0);
        while let Some(&name) = found.get(next) {
            for parent in self.ontology.types.get(name).into_iter().flat_map(|t| &t.parents) {
                if !found.contains(&parent.as_str()) {
                    found.push(parent);
                }
            }
            next += 1;
        }
        found.contains(&ancestor)
    }
}

fn misfit(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("the strict ontology rejects it: {cause}")).with_hint(SEE_ONTOLOGY)
}

/// The ontology with every name in snake case, if all that it refers to exists.
pub(crate) fn normalised(ontology: Ontology) -> Result<Ontology> {
    let mut ontology = Ontology {
        strict: ontology.strict,
        types: renamed(ontology.types, "type")?,
        relations: renamed(ontology.relations, "relation")?,
    };
    let Ontology { types, relations, .. } = Vocabulary::new(Some(&ontology)).ontology;
    let undeclared = |what: &str, name: &str, user: &str| {
        Error::invalid(format!("{user} names the {what} {}, which isn't declared", quoted(name)))
            .with_hint(format!("declare it among the {what}s, or correct the name"))
    };
    let parents = ontology.types.iter_mut().map(|(name, t)| (name, &mut t.parents));
    let ends = (ontology.relations.iter_mut())
        .flat_map(|(name, relation)| [(name, &mut relation.domain), (name, &mut relation.range)]);
    for (user, names) in parents.chain(ends) {
        for name in names {
            *name = snake_case(name);
            types.get(name).ok_or_else(|| undeclared("type", name, user))?;
        }
    }

    let opposites = ontology.relations.iter().filter_map(|(name, relation)| {
        Some((name.clone(), snake_case(relation.opposite.as_ref()?)))
    });
    for (name, opposite) in opposites.collect::<Vec<_>>() {
        for (one, other) in [(&name, &opposite), (&opposite, &name)] {
            let declared = relations.get(one).ok_or_else(|| undeclared("relation", one, other))?;
            let relation =
                ontology.relations.entry(one.clone()).or_insert_with(|| declared.clone());
            relation.opposite = Some(other.clone());
        }
    }
    Ok(ontology)
}

fn renamed<T>(items: BTreeMap<String, T>, what: &str) -> Result<BTreeMap<String, T>> {
    let mut renamed = BTreeMap::new();
    for (name, item) in items {
        let snake = snake_case(&name);
        if snake.is_empty() || snake.contains(char::is_control) {
            return Err(Error::invalid(format!("{} can't name a {what}", quoted(&name)))
                .with_hint("use letters, digits and underscores"));
        }
        if renamed.insert(snake.clone(), item).is_some() {
            return Err(Error::invalid(format!("two {what}s are both named {}", quoted(&snake)))
                .with_hint("rename one; case and spacing don't tell names apart"));
        }
    }
    Ok(renamed)
}
