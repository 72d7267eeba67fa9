use super::*;

const PREFIXES: &str = "@prefix : <http://example.org/> .
    @prefix owl: <http://www.w3.org/2002/07/owl#> .
    @prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
    @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
    @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
    @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
    @prefix schema: <https://schema.org/> .\n";

fn read_text(name: &str, text: &str) -> Result<Ontology, Error> {
    read(Path::new(name), text.as_bytes())
}

/// Also checks that it is written and read back equal.
#[track_caller]
fn check(name: &str, text: &str, expected: &str) {
    let ontology = read_text(name, text).unwrap();
    assert_eq!(ontology, toml::from_str(expected).unwrap());
    assert_eq!(read_text("again", &to_toml(&ontology).unwrap()).unwrap(), ontology);
}

#[track_caller]
fn check_turtle(statements: &str, expected: &str) {
    check("a.owl", &format!("{PREFIXES}{statements}"), expected);
}

#[track_caller]
fn check_refused(name: &str, text: &str, start: &str) {
    let error = read_text(name, text).unwrap_err();
    assert!(error.cause.starts_with(start), "{error}");
}

fn rdf_xml(entities: &str, body: &str) -> String {
    format!(
        r#"<?xml version="1.0" encoding="ISO-8859-1"?>
        <!DOCTYPE rdf:RDF [ <!ENTITY owl "http://www.w3.org/2002/07/owl#" > {entities} ]>
        <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="&owl;"
            xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#">
        {body}</rdf:RDF>"#
    )
}

#[test]
fn toml_takes_a_bare_string_for_a_list() {
    check(
        "a.toml",
        "strict = true\n[types.'公司']\nparents = 'body'\n[relations.likes]\nopposite = 'hates'",
        "strict = true\ntypes.'公司'.parents = ['body']\nrelations.likes.opposite = 'hates'",
    );
    check("a.toml", "strict = false", "");
}

#[test]
fn errors_give_the_line() {
    check_refused("a.toml", "[relations.a]\n\ndomian = 'b'", "line 3: unknown field `domian`");
    check_refused("a.toml", "[relations.a]\nsingle = 'yes'", "line 2: invalid type");
    check_refused("a.toml", "\n[types.a", "line 2: ");
    check_refused("a.ttl", "\n<a> <b> c:d .", "line 2: broken Turtle");
    check_refused("a.rdf", &rdf_xml("", "<owl:Class></owl:Other>"), "line 5: broken RDF/XML");
}

#[test]
fn files_without_an_ontology_are_refused() {
    check_refused("a.toml", "# nothing", "the file declares no");
    check_refused("a.nt", "<a:b> <a:c> <a:d> .", "the file declares no");
    check_refused("a.owl", "Prefix(:=<a:b>)", "JSON-LD and OWL's own syntaxes");
    check_refused("a.owl", "<Ontology xmlns='a:b'><Declaration>", "the file is OWL/XML");
}

#[test]
fn classes_and_properties_are_read() {
    check_turtle(
        ":Firm a owl:Class ; rdfs:subClassOf :Body, owl:Thing .
         :worksAt a owl:FunctionalProperty ; rdfs:domain :%E4%BA%BA ; rdfs:label 'worksAt', '任職'@zh ;
            skos:altLabel 'job' ; rdfs:range [ owl:unionOf (:Firm :School) ] .
         :leads rdfs:subPropertyOf :worksAt ; rdfs:range :Firm ; owl:propertyDisjointWith :left .
         :note a owl:AnnotationProperty ; rdfs:domain :Firm .",
        "types = { Firm.parents = ['Body'], Body = {}, School = {}, '人' = {} }
         [relations]
         worksAt = { domain = ['人'], range = ['Firm', 'School'], single = true, aliases = ['任職', 'job'] }
         leads = { domain = ['人'], range = ['Firm'], single = true, opposite = 'left' }
         left.opposite = 'leads'",
    );
}

#[test]
fn things_and_plain_values_mean_any() {
    check_turtle(
        ":age rdfs:domain owl:Thing ; rdfs:range xsd:int .
         :near rdfs:range [ owl:unionOf (:Town owl:Thing) ] .
         :home schema:domainIncludes :Cat, :Dog ; schema:rangeIncludes :Town, schema:Text .",
        "types = { Cat = {}, Dog = {} }
         relations = { age = {}, near = {}, home.domain = ['Cat', 'Dog'] }",
    );
}

#[test]
fn a_restriction_makes_single_only_where_it_covers_the_domain() {
    check_turtle(
        ":Pet rdfs:subClassOf [ owl:onProperty :owner ; owl:maxCardinality 1 ],
            [ owl:onProperty :home ; owl:cardinality 1 ],
            [ owl:onProperty :toy ; owl:maxQualifiedCardinality 1 ; owl:onClass :Ball ] .
         :Cat rdfs:subClassOf :Pet .
         :owner rdfs:domain :Cat . :home a rdf:Property . :toy rdfs:domain :Pet .",
        "types = { Pet = {}, Cat.parents = ['Pet'] }
         relations = { owner = { domain = ['Cat'], single = true }, home = {}, toy.domain = ['Pet'] }",
    );
}

#[test]
fn cycles_end() {
    check_turtle(
        ":a rdfs:subPropertyOf :a ; rdfs:domain _:union . _:union owl:unionOf _:list .
         _:list rdf:first :Cat, _:union ; rdf:rest _:list . :Cat rdfs:subClassOf :Cat .",
        "types.Cat = {}\nrelations.a.domain = ['Cat']",
    );
}

#[test]
fn only_internal_entities_of_a_sane_size_are_expanded() {
    let body =
        r#"<rdf:Description rdf:ID="Cat"><rdf:type rdf:resource="&owl;Class"/></rdf:Description>"#;
    check("a.owl", &rdf_xml("", body), "types.Cat = {}");
    let external = rdf_xml(r#"<!ENTITY more SYSTEM "more.xml">"#, body);
    check_refused("a.owl", &external, "line 2: the entity `more` is external");
    let doubling = r#"<!ENTITY owl "&owl;&owl;">"#.repeat(24);
    check_refused("a.owl", &rdf_xml(&doubling, body), "the file's entities expand");
}
