//! Admitting a statement: its names, its sentence and its times.

use super::{Vocabulary, name_of};
use crate::store::SpaceRow;
use crate::types::{Act, Name, Terms, built_in, snake_case, validate_content, validate_label};
use crate::{Error, Limits, Metadata, Result, Statement, TimeInput, Timestamp, Zone};

pub(crate) fn terms_of(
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

pub(crate) fn name(field: &str, spelling: &str, speaker: Option<&str>) -> Result<Name> {
    filled(field, spelling.trim())?;
    Ok(name_of(spelling, speaker))
}

/// A relation or a type, in snake case.
pub(crate) fn word(field: &str, spelling: Option<&str>) -> Result<Option<String>> {
    spelling.map(snake_case).map(|word| filled(field, &word).map(|()| word)).transpose()
}

fn filled(field: &str, text: &str) -> Result<()> {
    match text.is_empty() {
        true => Err(Error::invalid(format!("the {field} is empty")).with_hint("give it a name")),
        false => validate_label(field, text),
    }
}

pub(crate) type Times = (Option<Timestamp>, Option<Timestamp>);

pub(crate) fn times_of(statement: &Statement, zone: &Zone) -> Result<Times> {
    let [from, until] = [statement.from, statement.until].map(|at| at.map(|at| at.resolve(zone)));
    in_order((from.transpose()?, until.transpose()?))
}

pub(crate) fn in_order(times: Times) -> Result<Times> {
    match times {
        (Some(from), Some(until)) if until.unix_micros() <= from.unix_micros() => {
            let cause = format!("it would end at {until}, which isn't after its start at {from}");
            Err(Error::invalid(cause).with_hint("give a later end or an earlier start"))
        }
        _ => Ok(times),
    }
}

/// All its words, each part as a paragraph and the parts as one.
pub(crate) fn words_of(statement: &Statement) -> String {
    let Statement { subject, relation, object, text, .. } = statement;
    let parts: Vec<_> = [subject].into_iter().chain(relation).chain(object).cloned().collect();
    [parts.join(" ")].into_iter().chain(parts).chain(text.clone()).collect::<Vec<_>>().join("\n\n")
}

pub(super) fn resolved(at: Option<TimeInput>, space: &SpaceRow) -> Result<Option<Timestamp>> {
    at.map(|at| at.resolve(&space.zone)).transpose()
}
