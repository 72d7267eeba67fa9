//! Takes from OWL and RDF Schema what an ontology can hold. Where it can't, it allows more.

use std::collections::BTreeSet;

use memwell::Ontology;
use percent_encoding::percent_decode_str;

use super::graph::{Graph, is_blank, reach};
use super::vocabulary::{is_built_in, is_schema_datatype};
use crate::Error;

const PROPERTY_KINDS: &[&str] = &[
    "rdf:Property",
    "owl:ObjectProperty",
    "owl:DatatypeProperty",
    "owl:FunctionalProperty",
    "owl:InverseFunctionalProperty",
    "owl:SymmetricProperty",
    "owl:TransitiveProperty",
];
/// The strict predicate, and schema.org's loose one.
const DOMAIN: [&str; 2] = ["rdfs:domain", "schema:domainIncludes"];
const RANGE: [&str; 2] = ["rdfs:range", "schema:rangeIncludes"];

pub(super) fn ontology(graph: &Graph) -> Result<Ontology, Error> {
    let mut ontology = Ontology::default();
    for class in classes(graph) {
        let name = local_name(class);
        let parents = parents(graph, class).into_iter().map(local_name);
        let known = &mut ontology.types.entry(name.clone()).or_default().parents;
        add_new(known, parents.filter(|parent| *parent != name));
    }
    for property in properties(graph) {
        add_relation(graph, property, &mut ontology);
    }
    add_opposites(graph, &mut ontology);

    let parents = ontology.types.values().flat_map(|it| &it.parents);
    let ends = ontology.relations.values().flat_map(|it| it.domain.iter().chain(&it.range));
    for name in parents.chain(ends).cloned().collect::<Vec<_>>() {
        ontology.types.entry(name).or_default();
    }
    if ontology.types.is_empty() && ontology.relations.is_empty() {
        return Err(Error::new(
            "the file declares no class or property",
            "give the file that defines them; owl:imports are never fetched",
        ));
    }
    Ok(ontology)
}

fn instances<'a>(graph: &'a Graph, kinds: &'a [&str]) -> impl Iterator<Item = &'a str> {
    graph.pairs("rdf:type").filter(|(_, kind)| kinds.contains(kind)).map(|(node, _)| node)
}

fn classes(graph: &Graph) -> BTreeSet<&str> {
    let implied = graph.pairs("rdfs:subClassOf").map(|(class, _)| class);
    let declared = instances(graph, &["owl:Class", "rdfs:Class"]);
    declared.chain(implied).filter(|class| is_entity_type(graph, class)).collect()
}

fn properties(graph: &Graph) -> BTreeSet<&str> {
    let described = DOMAIN.iter().chain(&RANGE).chain(&["rdfs:subPropertyOf"]);
    let described = described.flat_map(|it| graph.pairs(it)).map(|(property, _)| property);
    let disjoint = graph.pairs("owl:propertyDisjointWith").flat_map(<[_; 2]>::from);
    let implied = described.chain(disjoint).filter(|it| !graph.is_a(it, "owl:AnnotationProperty"));
    instances(graph, PROPERTY_KINDS).chain(implied).filter(|it| is_named(it)).collect()
}

fn is_named(node: &str) -> bool {
    !is_blank(node) && !is_built_in(node) && !local_name(node).is_empty()
}

/// Not the class of all things, and not a kind of plain value.
fn is_entity_type(graph: &Graph, class: &str) -> bool {
    let is_datatype = |class| {
        is_schema_datatype(class)
            || graph.is_a(class, "rdfs:Datatype")
            || graph.is_a(class, "schema:DataType")
    };
    is_named(class)
        && class != "schema:Thing"
        && !is_datatype(class)
        && !graph.objects(class, "rdfs:subClassOf").into_iter().any(is_datatype)
}

/// Named or not. A class that is defined as "a person who…" is a sort of person.
fn superclasses<'a>(graph: &'a Graph, class: &str) -> Vec<&'a str> {
    let mut definitions = graph.objects(class, "owl:equivalentClass");
    definitions.retain(|definition| is_blank(definition));
    let parts = graph.members(class, "owl:intersectionOf");
    [graph.objects(class, "rdfs:subClassOf"), definitions, parts].concat()
}

fn parents<'a>(graph: &'a Graph, class: &str) -> Vec<&'a str> {
    let through_unnamed = |node| if is_blank(node) { superclasses(graph, node) } else { vec![] };
    let mut parents = reach(superclasses(graph, class), through_unnamed);
    parents.retain(|parent| is_entity_type(graph, parent));
    parents
}

fn add_relation(graph: &Graph, property: &str, ontology: &mut Ontology) {
    let lineage = reach(vec![property], |it| graph.objects(it, "rdfs:subPropertyOf"));
    let inherited = |predicates| {
        lineage.iter().find_map(|it| allowed_classes(graph, it, predicates)).unwrap_or_default()
    };
    let domain = inherited(DOMAIN);
    let range =
        if graph.is_a(property, "owl:DatatypeProperty") { vec![] } else { inherited(RANGE) };
    let single = lineage.iter().any(|it| graph.is_a(it, "owl:FunctionalProperty"))
        || is_restricted_to_one(graph, &lineage, &domain, &range);

    // Properties of two namespaces may share a name, and then it allows what either does.
    let name = local_name(property);
    let is_new = !ontology.relations.contains_key(&name);
    let relation = ontology.relations.entry(name.clone()).or_default();
    relation.single = single && (is_new || relation.single);
    for (known, classes) in [(&mut relation.domain, domain), (&mut relation.range, range)] {
        match classes.is_empty() || (known.is_empty() && !is_new) {
            true => known.clear(),
            false => add_new(known, classes.into_iter().map(local_name)),
        }
    }
    let labels = ["rdfs:label", "skos:prefLabel", "skos:altLabel"];
    let labels = labels.iter().flat_map(|predicate| graph.literals(property, predicate));
    let labels = labels.map(str::trim).filter(|label| !label.is_empty() && *label != name);
    add_new(&mut relation.aliases, labels.map(String::from));
}

/// A property's domain or range: None if the property doesn't say, and empty if it allows anything.
fn allowed_classes<'a>(
    graph: &'a Graph,
    property: &str,
    [strict, loose]: [&str; 2],
) -> Option<Vec<&'a str>> {
    // Each strict statement holds by itself, so one that allows anything adds nothing.
    let mut statements: Vec<_> =
        graph.objects(property, strict).into_iter().map(|it| vec![it]).collect();
    statements.extend(Some(graph.objects(property, loose)).filter(|choices| !choices.is_empty()));
    let types_of = |choices| {
        let members =
            |node| if is_blank(node) { graph.members(node, "owl:unionOf") } else { vec![] };
        let mut classes = reach(choices, members);
        classes.retain(|class| members(class).is_empty());
        classes.iter().all(|class| is_entity_type(graph, class)).then_some(classes)
    };
    (!statements.is_empty())
        .then(|| statements.into_iter().filter_map(types_of).flatten().collect())
}

/// Whether every class of the domain is restricted to one value.
fn is_restricted_to_one(graph: &Graph, lineage: &[&str], domain: &[&str], range: &[&str]) -> bool {
    let ancestors = |class| reach(vec![class], |it| superclasses(graph, it));
    let covers_range = |class: &str| {
        class == "owl:Thing"
            || (!range.is_empty() && range.iter().all(|it| ancestors(it).contains(&class)))
    };
    let allows_one = |restriction: &str| {
        let is_one = |predicates: [&str; 2]| {
            let mut counts = predicates.iter().flat_map(|it| graph.literals(restriction, it));
            counts.any(|count| count.trim().parse() == Ok(1))
        };
        graph.objects(restriction, "owl:onProperty").iter().any(|it| lineage.contains(it))
            && (is_one(["owl:maxCardinality", "owl:cardinality"])
                || (is_one(["owl:maxQualifiedCardinality", "owl:qualifiedCardinality"])
                    && graph.objects(restriction, "owl:onClass").into_iter().all(covers_range)))
    };
    let is_restricted = |class| ancestors(class).into_iter().any(allows_one);
    is_restricted("owl:Thing") || (!domain.is_empty() && domain.iter().all(|it| is_restricted(it)))
}

/// A relation has room for one opposite, so the first one stays.
fn add_opposites(graph: &Graph, ontology: &mut Ontology) {
    for (one, other) in graph.pairs("owl:propertyDisjointWith") {
        let one = local_name(one);
        let other = local_name(other);
        for (name, opposite) in [(&one, &other), (&other, &one)] {
            if name != opposite
                && ontology.relations.contains_key(opposite)
                && let Some(relation) = ontology.relations.get_mut(name)
            {
                relation.opposite.get_or_insert_with(|| opposite.clone());
            }
        }
    }
}

fn local_name(iri: &str) -> String {
    let name = iri.rsplit(['#', '/', ':']).find(|part| !part.is_empty()).unwrap_or_default();
    percent_decode_str(name).decode_utf8_lossy().into_owned()
}

fn add_new(list: &mut Vec<String>, items: impl Iterator<Item = String>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}
