//! The words that state a fact, which are forgotten with it.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashSet;

use crate::ingest::forgotten::MARK;
use crate::ledger::erasing::assertions_to_erase;
use crate::ledger::{Beliefs, Extent, LATEST, Revision};
use crate::store::{MemoryRow, SpaceRow, Tx};
use crate::text::{Folded, Name};
use crate::types::{Act, Assertion, Slot};
use crate::unit_of_work::UnitOfWork;
use crate::{ChangeAction, Memory, MemoryId, Result};

const CLAUSE_ENDS: [char; 11] = ['.', ',', ';', '!', '?', '\n', '。', '，', '；', '！', '？'];

/// A memory that states some of the facts.
pub(super) struct Source {
    pub(super) row: MemoryRow,
    statements: Vec<Statement>,
}

struct Statement {
    quote: String,
    /// The fact's value, if the quote spells it. Only its clause goes then.
    value: Option<Name>,
    /// The same words state another fact too, so only the value goes.
    is_shared: bool,
}

/// What has ended these facts without stating anything else, as "I no longer work there" does.
pub(super) fn endings_of(revision: &Revision, facts: &[MemoryId]) -> Vec<MemoryId> {
    let beliefs = Beliefs::of(&revision.ledger, LATEST);
    let closers = facts.iter().filter_map(|&id| beliefs.span(id)?.closer.as_deref());
    closers.filter(|closer| closer.act == Act::Ends).map(|closer| closer.id).collect()
}

/// The memories that the facts were drawn from, by slot.
pub(super) fn sources_of(
    tx: &mut Tx,
    space: &SpaceRow,
    revision: &Revision,
    facts: &[MemoryId],
) -> Result<Vec<Source>> {
    let doomed = assertions_to_erase(&revision.ledger, &Default::default(), facts);
    let mut by_source = BTreeMap::<Slot, Vec<&Assertion>>::new();
    for assertion in &revision.ledger.assertions {
        if let Some(slot) = assertion.source_slot() {
            by_source.entry(slot).or_default().push(assertion);
        }
    }
    by_source.retain(|_, drawn| drawn.iter().any(|assertion| doomed.contains(&assertion.id)));
    let slots: Vec<_> = by_source.keys().copied().collect();
    let source = |row: MemoryRow| {
        let statements = statements_among(&by_source[&row.slot], &doomed);
        (!statements.is_empty()).then_some(Source { row, statements })
    };
    Ok(tx.memories_at(space.id, &slots)?.into_iter().filter_map(source).collect())
}

/// `drawn` are all the assertions of one source.
fn statements_among(drawn: &[&Assertion], doomed: &HashSet<MemoryId>) -> Vec<Statement> {
    let (going, staying): (Vec<&Assertion>, Vec<_>) =
        drawn.iter().partition(|assertion| doomed.contains(&assertion.id));
    let statement = |assertion: &Assertion| {
        // An ending that was made for another fact quotes that fact's words.
        let quote = quote_of(assertion).filter(|_| assertion.cause.is_none())?;
        let standing = staying.iter().filter(|other| other.stands_at(LATEST));
        let mut others = standing.filter_map(|other| quote_of(other));
        let is_shared = others.any(|other| other.contains(quote) || quote.contains(other));
        let value = (assertion.terms.object.as_ref())
            .map(|object| Name::new(&object.spelling))
            .filter(|value| value.is_spelt_in(&Folded::new(quote)));
        let is_anothers = is_shared && value.is_none() && assertion.act == Act::Ends;
        (!is_anothers).then(|| Statement { quote: quote.into(), value, is_shared })
    };
    going.into_iter().filter_map(statement).collect()
}

fn quote_of(assertion: &Assertion) -> Option<&str> {
    assertion.evidence.as_ref().map(|evidence| &*evidence.quote).filter(|quote| !quote.is_empty())
}

impl Source {
    pub(super) fn quotes(&self) -> impl Iterator<Item = &str> {
        self.statements.iter().map(|statement| &*statement.quote)
    }

    /// Whether the memory says nothing else.
    pub(super) fn is_erased_whole(&self) -> bool {
        let memory = &self.row.memory;
        let left = self.without_statements(&memory.text).replace(MARK, "");
        !left.contains(char::is_alphanumeric) && memory.tool_calls.is_empty()
    }

    /// The memory with only the words that it loses, for a preview.
    pub(super) fn excerpt(&self) -> Memory {
        let memory = &self.row.memory;
        let lost: Vec<_> =
            self.spans_in(&memory.text).into_iter().map(|s| &memory.text[s]).collect();
        let text = if lost.is_empty() { self.quotes().collect() } else { lost };
        Memory { text: text.join(" … "), ..memory.clone() }
    }

    fn without_statements(&self, text: &str) -> String {
        let mut left = text.to_owned();
        for span in self.spans_in(text).into_iter().rev() {
            left.replace_range(span, MARK);
        }
        left
    }

    /// Ascending, and apart from each other.
    fn spans_in(&self, text: &str) -> Vec<Range<usize>> {
        let mut spans = Vec::new();
        for statement in &self.statements {
            let parts = statement.parts();
            for (start, quote) in text.match_indices(&statement.quote) {
                let rest = text[start + quote.len()..]
                    .trim_start_matches(|it| it != '\n' && CLAUSE_ENDS.contains(&it));
                for part in &parts {
                    let is_last = part.end == quote.len() && !statement.is_shared;
                    let end = if is_last { text.len() - rest.len() } else { start + part.end };
                    spans.push(start + part.start..end);
                }
            }
        }
        spans.sort_by_key(|span| span.start);
        spans.dedup_by(|next, last| {
            let overlaps = next.start <= last.end;
            if overlaps {
                last.end = last.end.max(next.end);
            }
            overlaps
        });
        spans
    }
}

impl Statement {
    /// The bytes of the quote that go.
    fn parts(&self) -> Vec<Range<usize>> {
        let quote = self.quote.as_str();
        let Some(value) = &self.value else {
            return Vec::from_iter(std::iter::once(0..quote.len()));
        };
        let folded = Folded::new(quote);
        let values = value.spans(&folded).map(|span| folded.origin(&span));
        values.map(|span| if self.is_shared { span } else { clause_around(quote, span) }).collect()
    }
}

/// With the punctuation that ends it.
fn clause_around(text: &str, span: Range<usize>) -> Range<usize> {
    // A full stop inside a name or a number ends nothing.
    let is_an_end = |(at, mark): &(usize, &str)| {
        !mark.is_ascii() || !text[at + 1..].starts_with(char::is_alphanumeric) || *mark == "\n"
    };
    let ends =
        || text.match_indices(CLAUSE_ENDS).filter(is_an_end).map(|(at, mark)| at + mark.len());
    let start = ends().take_while(|&end| end <= span.start).last().unwrap_or(0);
    let end = ends().find(|&end| end > span.end).unwrap_or(text.len());
    end - text[start..end].trim_start().len()..start + text[start..end].trim_end().len()
}

/// Takes the statements out of every version of these memories, and out of what their other facts
/// quote. Summaries and pages that rest on them are the caller's to erase.
pub(super) fn cut(work: &mut UnitOfWork, sources: Vec<Source>) -> Result<()> {
    if sources.is_empty() {
        return Ok(());
    }
    let mut revision = Revision::open(work, Extent::All)?;
    let by_slot: BTreeMap<_, _> = sources.iter().map(|source| (source.row.slot, source)).collect();
    let mut requoted = Vec::new();
    for assertion in &revision.ledger.assertions {
        let Some(mut evidence) = assertion.evidence.clone() else { continue };
        let Some(source) = by_slot.get(&evidence.slot) else { continue };
        let quote = source.without_statements(&evidence.quote);
        let is_left = source.without_statements(&source.row.memory.text).contains(&quote);
        evidence.quote = if is_left { quote } else { String::new() };
        requoted.push((assertion.id, evidence));
    }
    for (id, evidence) in requoted {
        revision.amend(id, |assertion| assertion.evidence = Some(evidence));
    }
    for source in &sources {
        rewrite(work, source)?;
    }
    revision.commit(work)
}

/// As a new version, so that mirrors follow and no edit of the old text brings it back.
fn rewrite(work: &mut UnitOfWork, source: &Source) -> Result<()> {
    let old = &source.row;
    let memory = Memory {
        text: source.without_statements(&old.memory.text),
        version: old.memory.version + 1,
        updated_at: work.space.now().in_utc(),
        ..old.memory.clone()
    };
    let row = MemoryRow { memory, vector_key: None, ..*old };
    work.tx.replace_memory(work.space.id, &row)?;
    for mut version in work.tx.earlier_versions(work.space.id, row.slot)? {
        version.text = source.without_statements(&version.text);
        work.tx.rewrite_version(work.space.id, row.slot, &version)?;
    }
    work.tx.release_vectors(work.space.id, old.vector_key.as_slice())?;
    work.queue_embedding([(row.slot, &row.memory)])?;
    work.tx.delete_clauses_of(work.space.id, &[row.slot])?;
    work.queue_rereading(work.space.next_change(), [(row.slot, &row.memory)])?;
    work.log(ChangeAction::Edited, &[row.slot])
}
