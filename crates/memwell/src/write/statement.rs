//! Admitting a statement: its names, its sentence and its times.

use super::admit::{validate_content, validate_label};
use crate::facts::{Act, Name, Terms, Vocabulary, built_in, name_of, snake_case};
use crate::{Error, Limits, Metadata, Result, Statement, Timestamp, Zone};

pub(super) fn terms_of(
    statement: &Statement,
    act: Act,
    speaker: Option<&str>,
    vocabulary: &Vocabulary,
    limits: &Limits,
) -> Result<Terms> {
    let subject = name("subject", &statement.subject, speaker)?;
    let object = statement.object.as_ref().map(|o| name("object", o, speaker)).transpose()?;
    let relation = word("relation", statement.relation.as_deref())?.map(Name::from);
    let relation =
        relation.map(|r| vocabulary.relation(r.key).map_or(r, |known| known.name.clone()));
    let sentence = |relation: &Name, object: &str| {
        built_in::sentence(&subject.spelling, &relation.spelling, object)
    };
    let text = match (&statement.text, &relation, &object) {
        (Some(text), Some(_), Some(_)) | (Some(text), None, None) => text.trim().into(),
        (None, Some(relation), Some(object)) => sentence(relation, &object.spelling),
        (text, Some(relation), None) if act == Act::Ends => {
            text.clone().unwrap_or_else(|| sentence(relation, "…"))
        }
        _ => {
            return Err(Error::invalid("the statement is incomplete")
                .with_hint("give both a relation and an object, or else a sentence"));
        }
    };
    validate_content(&text, &[], &Metadata::new(), limits)?;
    Ok(Terms {
        subject,
        relation,
        object,
        text,
        subject_type: word("subject's type", statement.subject_type.as_deref())?,
        object_type: word("object's type", statement.object_type.as_deref())?,
        fact_type: statement.fact_type,
    })
}

pub(super) fn name(field: &str, spelling: &str, speaker: Option<&str>) -> Result<Name> {
    filled(field, spelling.trim())?;
    Ok(name_of(spelling, speaker))
}

/// A relation or a type, in snake case.
pub(super) fn word(field: &str, spelling: Option<&str>) -> Result<Option<String>> {
    spelling.map(snake_case).map(|word| filled(field, &word).map(|()| word)).transpose()
}

fn filled(field: &str, text: &str) -> Result<()> {
    match text.is_empty() {
        true => Err(Error::invalid(format!("the {field} is empty")).with_hint("give it a name")),
        false => validate_label(field, text),
    }
}

pub(super) type Times = (Option<Timestamp>, Option<Timestamp>);

pub(super) fn times_of(statement: &Statement, zone: &Zone) -> Result<Times> {
    let [from, until] = [statement.from, statement.until].map(|at| at.map(|at| at.resolve(zone)));
    in_order((from.transpose()?, until.transpose()?))
}

pub(super) fn in_order(times: Times) -> Result<Times> {
    match times {
        (Some(from), Some(until)) if until.unix_micros() <= from.unix_micros() => {
            Err(Error::invalid(format!(
                "it would end at {until}, which isn't after its start at {from}"
            ))
            .with_hint("give a later end or an earlier start"))
        }
        _ => Ok(times),
    }
}

/// All its words, each part as a paragraph and the parts as one.
pub(super) fn words_of(statement: &Statement) -> String {
    let Statement { subject, relation, object, text, .. } = statement;
    let parts: Vec<_> = [subject].into_iter().chain(relation).chain(object).cloned().collect();
    [parts.join(" ")].into_iter().chain(parts).chain(text.clone()).collect::<Vec<_>>().join("\n\n")
}
