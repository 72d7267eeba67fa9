//! A space's ontology, made ready for looking things up.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use foldhash::{HashMap, HashSet};

use crate::types::error::quoted;
use crate::types::{Name, NameKey, Terms, built_in, snake_case};
use crate::{Error, ErrorDetail, Ontology, Result};

const MOST_BYTES: usize = 2 << 20;
const MOST_NAME_BYTES: usize = 1024;

pub(crate) struct Vocabulary {
    /// The space's own, and unless that is strict, the built-in one under it.
    pub(crate) ontology: Ontology,
    /// By each of their names.
    relations: HashMap<NameKey, Arc<KnownRelation>>,
}

pub(crate) struct KnownRelation {
    pub(crate) name: Name,
    pub(crate) single: bool,
    pub(crate) opposite: Option<NameKey>,
}

impl Vocabulary {
    pub(crate) fn new(own: Option<&Ontology>) -> Self {
        let own = own.cloned().unwrap_or_default();
        let built_in = if own.strict { Ontology::default() } else { built_in::ontology() };
        let mut relations = HashMap::default();
        for layer in [&built_in.relations, &own.relations] {
            let known = layer.iter().map(|(name, relation)| {
                let single = relation.single;
                let opposite = relation.opposite.as_deref().map(NameKey::of);
                (Arc::new(KnownRelation { name: name.clone().into(), single, opposite }), relation)
            });
            // A relation's own name beats another's alias.
            for (known, relation) in known.clone() {
                relations.extend(relation.aliases.iter().map(|a| (NameKey::of(a), known.clone())));
            }
            relations.extend(known.map(|(known, _)| (known.name.key, known)));
        }
        let mut ontology = Ontology { strict: own.strict, ..built_in };
        ontology.types.extend(own.types);
        ontology.relations.extend(own.relations);
        Self { ontology, relations }
    }

    /// Spaces without an ontology of their own share one, which is larger than a small index.
    pub(crate) fn shared(own: Option<&Ontology>) -> Arc<Self> {
        static BUILT_IN: LazyLock<Arc<Vocabulary>> = LazyLock::new(|| Vocabulary::new(None).into());
        own.map_or_else(|| Arc::clone(&BUILT_IN), |own| Self::new(Some(own)).into())
    }

    /// Twice, since a built-in alias may lead to a name that the space has redefined.
    pub(crate) fn relation(&self, key: NameKey) -> Option<&KnownRelation> {
        self.relations.get(&self.relations.get(&key)?.name.key).map(Arc::as_ref)
    }

    pub(crate) fn relation_key(&self, key: NameKey) -> NameKey {
        self.relation(key).map_or(key, |known| known.name.key)
    }

    /// Every name that stands for the relation, its own included.
    pub(crate) fn names_of(&self, relation: NameKey) -> impl Iterator<Item = NameKey> {
        self.relations.keys().copied().filter(move |&name| self.relation_key(name) == relation)
    }

    pub(crate) fn relation_of(&self, terms: &Terms) -> Option<NameKey> {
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
        type_of: impl Fn(NameKey) -> Option<String>,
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
            let fits = |found: &String| {
                let ancestors = self.ancestors([found.as_str()]);
                allowed.iter().any(|wanted| ancestors.contains(wanted.as_str()))
            };
            // What is only known to be a place may well be a city.
            let may_fit = |found: &String| {
                self.ancestors(allowed.iter().map(String::as_str)).contains(found.as_str())
            };
            let wrong = (stated.as_ref().filter(|stated| !fits(stated)))
                .or(known.as_ref().filter(|known| !fits(known) && !may_fit(known)));
            if let Some(wrong) = wrong.filter(|_| self.ontology.strict && !allowed.is_empty()) {
                let entity = quoted(&entity.spelling);
                let allowed = allowed.join(" or ");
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
        name == ancestor || self.ancestors([name]).contains(ancestor)
    }

    /// The types, and all that they are sorts of.
    fn ancestors<'a>(&'a self, names: impl IntoIterator<Item = &'a str>) -> HashSet<&'a str> {
        let mut found = HashSet::default();
        let mut waiting = Vec::from_iter(names);
        while let Some(name) = waiting.pop() {
            if found.insert(name)
                && let Some(known) = self.ontology.types.get(name)
            {
                waiting.extend(known.parents.iter().map(String::as_str));
            }
        }
        found
    }
}

/// Every name that it declares or refers to, as often as it stands there.
pub(super) fn names_in(ontology: &Ontology) -> impl Iterator<Item = &String> {
    let in_types = (ontology.types.iter()).flat_map(|(name, it)| it.parents.iter().chain([name]));
    let in_relations = ontology.relations.iter().flat_map(|(name, it)| {
        it.domain.iter().chain(&it.range).chain(&it.aliases).chain(&it.opposite).chain([name])
    });
    in_types.chain(in_relations)
}

/// Every read and write of a fact loads the ontology.
fn check_size(ontology: &Ontology) -> Result<()> {
    if let Some(name) = names_in(ontology).find(|name| name.len() > MOST_NAME_BYTES) {
        let cause =
            format!("the name {} is over the limit of {MOST_NAME_BYTES} bytes", quoted(name));
        return Err(Error::invalid(cause).with_hint("shorten it"));
    }
    let bytes: usize = names_in(ontology).map(|name| name.len() + 1).sum();
    if bytes > MOST_BYTES {
        let cause = format!("the ontology's names are over the limit of {MOST_BYTES} bytes");
        return Err(Error::invalid(cause).with_hint("keep the types and relations that facts use"));
    }
    Ok(())
}

fn misfit(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("the strict ontology rejects it: {cause}"))
        .with_hint("the space's ontology lists what it accepts")
        .with_detail(ErrorDetail::OntologyMisfit)
}

/// The ontology with every name in snake case, if all that it refers to exists.
pub(crate) fn normalised(ontology: Ontology) -> Result<Ontology> {
    check_size(&ontology)?;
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
