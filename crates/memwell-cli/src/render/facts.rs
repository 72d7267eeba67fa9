//! Facts, and what statements did to them.

use console::style;
use memwell::{Asserted, Fact, FactStatus, FactType, Grounds, Operation, Timestamp, Trust};

use super::{harmless, local_time, table};

pub(crate) fn listing(facts: &[Fact]) -> String {
    let row = |fact: &Fact| {
        let details = [fact.id.to_string()].into_iter().chain(marks(fact)).collect::<Vec<_>>();
        vec![period(fact), format!("{}\n{}", harmless(&fact.text), style(details.join("  ")).dim())]
    };
    table(&facts.iter().map(row).collect::<Vec<_>>())
}

/// What is out of the ordinary about it.
fn marks(fact: &Fact) -> impl Iterator<Item = String> {
    let marks = [
        (fact.status != FactStatus::Current, fact.status.to_string()),
        (fact.fact_type != FactType::Semantic, fact.fact_type.to_string()),
        (fact.trust != Trust::User, fact.trust.to_string()),
        (fact.sources.len() > 1, format!("{} sources", fact.sources.len())),
        (fact.archived, "archived".into()),
    ];
    marks.into_iter().filter_map(|(applies, mark)| applies.then_some(mark))
}

pub(crate) fn period(fact: &Fact) -> String {
    let day = |at: Timestamp| local_time(at)[.."2026-03-01".len()].to_owned();
    match (fact.valid_at.map(day), fact.invalid_at.map(day)) {
        (Some(from), Some(until)) => format!("{from} to {until}"),
        (Some(from), None) => format!("from {from}"),
        (None, until) => format!("until {}", until.unwrap_or_default()),
    }
}

pub(crate) fn outcome(asserted: &Asserted) -> String {
    let verb = match (asserted.op, asserted.reason) {
        (Operation::Add, _) => "New fact",
        (Operation::Update, _) => "Updated",
        (Operation::Delete, _) => "Ended",
        (_, Grounds::Restated) => "Known already",
        (_, Grounds::Quarantined) => "Quarantined",
        (_, Grounds::Pending) => "Pending",
        _ => "No change",
    };
    let mut details = vec![asserted.id.to_string()];
    details.extend(asserted.replaced.map(|old| format!("replaces {old}")));
    let is_plain = matches!(asserted.reason, Grounds::New | Grounds::Restated | Grounds::Ended);
    details.extend((!is_plain).then(|| asserted.reason.explanation().into()));
    if asserted.op == Operation::Delete {
        details.push(format!("`memwell fact undo {}` reopens it", asserted.step));
    }
    details.extend(
        asserted.findings.iter().map(|finding| format!("{}: {}", finding.action, finding.what)),
    );
    format!("{verb}: {}\n  {}", harmless(&asserted.text), style(details.join("; ")).dim())
}
