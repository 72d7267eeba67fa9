//! From a batch to claims, in one call and at most one repair.

use std::cmp::Reverse;

use super::Llm;
use super::evidence::Words;
use super::prompts::Prompt;
use super::reply::{self, Item};
use super::transcript::{Transcript, Turn};
use crate::llm::Schema;
use crate::policy::time::{Onset, onset_in, start_of_time_in};
use crate::policy::{Batch, Claim, Meter};
use crate::text::letters;
use crate::{FactType, Memory, Result, Role, Statement, TimeInput, Zone};

/// The quotation comes first, so that the rest is written with the evidence in view.
const FACT: Schema = Schema::Object(&[
    ("n", Schema::Integer),
    ("quote", Schema::Text),
    ("subject", Schema::Text),
    ("relation", Schema::Text),
    ("object", Schema::Text),
    ("text", Schema::Text),
    ("subject_type", Schema::Text),
    ("object_type", Schema::Text),
    ("type", Schema::OneOf(&["semantic", "episodic", "procedural"])),
    ("denies", Schema::Boolean),
    ("from", Schema::Text),
    ("until", Schema::Text),
]);
const SCHEMA: Schema = Schema::Object(&[("facts", Schema::List(&FACT))]);

/// How far back an object may stand, as in "Have you been to Tokyo?" "I live there."
const TURNS_BACK: usize = 2;
/// Names for the speaker, as `letters` spells them.
const FIRST_PERSON: [&str; 4] = ["i", "me", "myself", "我"];
const THE_SPEAKER: [&str; 6] = ["user", "theuser", "speaker", "thespeaker", "使用者", "用户"];

pub(super) fn extract(llm: &Llm, batch: &Batch, meter: &mut Meter) -> Result<Vec<Claim>> {
    if batch.memories.is_empty() {
        return Ok(Vec::new());
    }
    let transcript = Transcript::new(batch, llm.settings.batch_size.bytes);
    let reader = ClaimReader::new(&transcript.turns);
    let found = llm.ask(Prompt::Extract, &transcript, &SCHEMA, meter, |text| {
        reply::list(text, "facts", |item| reader.read(item))
    })?;
    let mut claims = Vec::new();
    for claim in found.into_iter().map(|(claim, source)| reader.checked(claim, source)) {
        if !claims.contains(&claim) {
            claims.push(claim);
        }
    }
    Ok(claims)
}

struct ClaimReader<'a> {
    /// In the order of their numbers.
    sources: Vec<Source<'a>>,
    /// All that the model was shown. A subject may have been named long before.
    turns: Vec<(&'a Memory, Words)>,
}

struct Source<'a> {
    memory: &'a Memory,
    letters: String,
    /// Its index among the turns.
    place: usize,
    /// The places of itself and the turns just before it, nearest first. Not the assistant's,
    /// whose words may be recalled ones.
    near: Vec<usize>,
    words: Words,
}

impl<'a> ClaimReader<'a> {
    fn new(turns: &'a [Turn]) -> Self {
        let texts = |turn: &'a Turn| turn.speaker.as_deref().into_iter().chain([&*turn.text]);
        let source = |(place, turn): (usize, &'a Turn)| {
            let session = &turn.memory.session;
            let earlier = (0..=place).rev().filter(|&at| turns[at].memory.session == *session);
            let is_theirs = |&at: &usize| at == place || turns[at].memory.role != Role::Assistant;
            let near: Vec<_> = earlier.take(1 + TURNS_BACK).filter(is_theirs).collect();
            let words = Words::of(near.iter().flat_map(|&at| texts(&turns[at])));
            Source { memory: turn.memory, letters: letters(&turn.memory.text), place, near, words }
        };
        let sources = turns.iter().enumerate().filter(|(_, turn)| turn.n.is_some()).map(source);
        let turns = turns.iter().map(|turn| (turn.memory, Words::of(texts(turn)))).collect();
        Self { sources: sources.collect(), turns }
    }

    /// `None` for an entry that lacks a source, a quotation, a subject or anything to say of it.
    fn read(&self, item: &Item) -> Option<(Claim, &Source<'a>)> {
        let quote = item.text("quote")?;
        let denies = item.is_true("denies");
        let source = self.source_of(item.place("n"), &letters(&quote))?;
        let (relation, object) = match (item.text("relation"), item.text("object")) {
            (Some(relation), object) if denies || object.is_some() => (Some(relation), object),
            _ => (None, None),
        };
        let text = item.text("text");
        relation.as_ref().or(text.as_ref())?;
        let (from, until) = source.times(item, denies);
        let fact_type = item.text("type").and_then(|name| name.parse().ok());
        let statement = Statement {
            subject: source.name(item.text("subject")?),
            subject_type: item.text("subject_type"),
            object_type: object.as_ref().and(item.text("object_type")),
            fact_type: fact_type.unwrap_or(FactType::Semantic),
            relation,
            object: object.map(|object| source.name(object)),
            text,
            from,
            until,
        };
        Some((Claim { denies, ..Claim::new(source.memory.id, quote, statement) }, source))
    }

    /// Models miscount, so the one turn that holds the quotation beats the number.
    fn source_of(&self, place: Option<usize>, quote: &str) -> Option<&Source<'a>> {
        let holders: Vec<_> = self.sources.iter().filter(|s| s.letters.contains(quote)).collect();
        match (&holders[..], &self.sources[..]) {
            (&[only], _) | (_, [only]) => Some(only),
            _ => self.sources.get(place?),
        }
    }

    /// A claim that its source doesn't bear out loses its quotation. The engine then drops it, and
    /// records that it did.
    fn checked(&self, mut claim: Claim, source: &Source) -> Claim {
        let Statement { subject, relation, object, text, .. } = &mut claim.statement;
        // Without its sentence, a statement in parts gets one made of them.
        text.take_if(|text| !source.words.support(text));
        let is_supported = match object {
            Some(object) => object == "I" || source.words.include(object),
            None => text.is_some() || relation.as_ref().is_some_and(|r| source.words.support(r)),
        };
        // A model that is out of its depth pastes the quotation into every field.
        let naming_turn =
            self.naming_turn(subject, source).filter(|_| letters(subject) != letters(&claim.quote));
        if !(is_supported && (subject == "I" || naming_turn.is_some())) {
            claim.quote.clear();
            return claim;
        }
        let own = &self.turns[source.place].1;
        let adds_words = |at: &usize| {
            object.iter().chain(&*text).any(|words| self.turns[*at].1.add_to(own, words))
        };
        let mut context_turns: Vec<_> = source.near.iter().copied().filter(adds_words).collect();
        let naming_turn = naming_turn.filter(|at| subject != "I" && *at != source.place);
        context_turns.extend(naming_turn.filter(|at| !context_turns.contains(at)));
        claim.context = context_turns.into_iter().map(|at| self.turns[at].0.id).collect();
        claim
    }

    /// The place of the turn that names someone: the source, else the most trusted and nearest.
    fn naming_turn(&self, name: &str, source: &Source) -> Option<usize> {
        let naming = (0..self.turns.len()).filter(|&at| self.turns[at].1.include(name));
        naming.min_by_key(|&at| {
            (at != source.place, Reverse(self.turns[at].0.trust), at.abs_diff(source.place))
        })
    }
}

impl Source<'_> {
    /// "I" for any way of calling the speaker.
    fn name(&self, name: String) -> String {
        let spelling = letters(&name);
        // A manual's "user" isn't its author.
        let is_speaker = !self.memory.kind.is_passage() && THE_SPEAKER.contains(&&*spelling);
        if is_speaker || FIRST_PERSON.contains(&&*spelling) { "I".into() } else { name }
    }

    fn times(&self, item: &Item, denies: bool) -> (Option<TimeInput>, Option<TimeInput>) {
        let [from, until] = ["from", "until"].map(|name| self.time(&item.text(name)?));
        let (from, until) = if denies { (from.or(until), None) } else { (from, until) };
        let resolved = |time: TimeInput| time.resolve(&Zone::UTC).ok();
        let micros = |time| Some(resolved(time)?.unix_micros());
        let until = until.filter(|&until| from.and_then(micros) < micros(until));
        // The start of "today" or "this month" would lose to whatever was said earlier in that time.
        let is_another_day = |at: crate::Timestamp| at.date() != self.memory.at.date();
        let is_running = |words: String| {
            self.letters.contains(&letters(&words))
                && words.parse::<TimeInput>().is_err()
                && onset_in(&words, self.memory.at) == Onset::Unknown
        };
        let from = from.filter(|_| !item.text("from").is_some_and(is_running));
        (from.filter(|&from| resolved(from).is_some_and(is_another_day)), until)
    }

    fn time(&self, words: &str) -> Option<TimeInput> {
        let is_copied = self.letters.contains(&letters(words));
        // The turn's own date stands in the prompt, and small models fill empty fields with it.
        if !is_copied && words.starts_with(&self.memory.at.date().to_string()) {
            return None;
        }
        words.parse().ok().or_else(|| start_of_time_in(words, self.memory.at).filter(|_| is_copied))
    }
}
