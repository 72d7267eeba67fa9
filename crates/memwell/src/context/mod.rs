//! The Context Assembler: resident, recall and session layers within a budget of tokens.

mod conversation;
mod history;
mod layout;
mod lines;
mod recalled;
mod repeats;
mod resident;
mod template;

use self::conversation::Conversation;
use self::history::is_the_users;
use self::layout::Layout;
use self::lines::{Line, LineRenderer, MemoryLine, TemplateInput};
use self::recalled::Recollection;
use self::repeats::Shown;
use self::template::Template;
use crate::engine::Engine;
use crate::sessions::History;
use crate::store::SpaceRow;
use crate::text::{self, count_tokens};
use crate::types::validate_label;
use crate::{
    Context, ContextForm, ContextItem, ContextRequest, Error, Layer, Result, Space, SpaceName,
};

const LAYERS: [Layer; 5] =
    [Layer::Blocks, Layer::Skills, Layer::Recall, Layer::Session, Layer::Nudge];
const BRIEF_TOKENS: usize = 2000;
/// How much of each end of a query is looked at.
const QUERY_END_BYTES: usize = 64 << 10;

struct Assembly<'a> {
    engine: &'a Engine,
    request: &'a ContextRequest,
    template: &'a Template<'a>,
    budget: usize,
    /// One for each space that exists, the asked one first.
    renderers: Vec<LineRenderer<'a>>,
    context: Context,
}

impl Space {
    /// The prompt text for one turn, within a budget of tokens.
    pub fn context(&self, request: &ContextRequest) -> Result<Context> {
        let engine = &self.engine;
        self.write_uses_if_due(request.counts_as_use);
        text::prepare_tokenizer();
        request.session.iter().try_for_each(|session| validate_label("session", session))?;
        crate::recall::request::check_score(request.min_score)?;
        request.check_size()?;
        let template = &Template::new(engine, request)?;
        let most = if request.form == ContextForm::Brief { BRIEF_TOKENS } else { usize::MAX };
        let budget = request.budget.min(most);
        let session_budget = if wants(request, template, Layer::Session) { budget } else { 0 };
        let (spaces, history) = read(engine, &self.name, request, session_budget)?;
        let renderer = |space| LineRenderer {
            escaper: &template.escaper,
            space,
            is_further: space.name != self.name,
        };
        let renderers = spaces.iter().map(renderer).collect();
        let mut assembly =
            Assembly { engine, request, template, budget, renderers, context: Context::default() };

        let last_words = history.turns.iter().rfind(|turn| is_the_users(turn));
        let query = request.query.as_deref().or(last_words.map(|turn| &*turn.memory.text));
        let query = query.map(|query| crate::recall::request::ends_of(query, QUERY_END_BYTES));
        let query = query.as_deref();
        let query = query.filter(|query| assembly.wants(Layer::Recall) && !query.trim().is_empty());
        if query.is_some_and(|query| !recalled::is_acknowledgement(query)) {
            // While the tokenizer unpacks.
            spaces.iter().try_for_each(|space| crate::recall::prepare(engine, space))?;
        }

        let mut layout = Layout::new(template, TemplateInput::empty(request.form))?;
        if layout.tokens > budget {
            let message = format!("the template alone takes {} tokens", layout.tokens);
            return Err(
                Error::invalid(message).with_hint("raise the budget, or shorten the template")
            );
        }
        assembly.add_blocks(&mut layout)?;
        assembly.add_skills(&mut layout)?;
        assembly.add_nudge(&mut layout, &history)?;
        let layout = assembly.add_recall_and_session(layout, query, &history)?;
        assembly.finish(&layout, &history)
    }
}

fn read(
    engine: &Engine,
    name: &SpaceName,
    request: &ContextRequest,
    session_budget: usize,
) -> Result<(Vec<SpaceRow>, History)> {
    engine.store.read(|tx| {
        let mut spaces = Vec::<SpaceRow>::new();
        let mut history = History::default();
        for wanted in [name].into_iter().chain(&request.also) {
            if spaces.iter().all(|space| space.name != *wanted) {
                spaces.extend(tx.space_named(wanted)?);
            }
        }
        if let Some((own, session)) = spaces.first().zip(request.session.as_ref())
            && own.name == *name
        {
            history = history::read(engine, tx, own, session, session_budget)?;
        }
        Ok((spaces, history))
    })
}

fn wants(request: &ContextRequest, template: &Template, layer: Layer) -> bool {
    (request.layers.is_empty() || request.layers.contains(&layer)) && template.has(layer)
}

impl Assembly<'_> {
    fn wants(&self, layer: Layer) -> bool {
        wants(self.request, self.template, layer)
    }

    fn leave_out<'i>(&mut self, items: impl Iterator<Item = &'i ContextItem>) {
        self.context.left_out.extend(items.cloned());
    }

    fn add_nudge(&mut self, layout: &mut Layout, history: &History) -> Result<()> {
        let turns = history.turns.iter().filter(|turn| is_the_users(turn)).count()
            + history.unread.iter().filter(|turn| turn.is_the_users).count();
        let is_due = turns > 0 && turns.is_multiple_of(self.request.nudge_every as usize);
        if is_due && self.wants(Layer::Nudge) && self.request.form != ContextForm::Brief {
            let fits = layout.try_to(self.budget, |input| input.nudge = true)?;
            let report = self.context.layers.entry(Layer::Nudge).or_default();
            report.shown = fits.into();
            report.left_out = (!fits).into();
        }
        Ok(())
    }

    /// The session is sure of three fifths of the room, and recall of the rest. What one doesn't
    /// need goes to the other.
    fn add_recall_and_session<'l>(
        &mut self,
        resident: Layout<'l>,
        query: Option<&str>,
        history: &History,
    ) -> Result<Layout<'l>> {
        let budget = self.budget;
        let room = self.budget - resident.tokens;
        let renderer = self.renderers.first().filter(|_| self.wants(Layer::Session));
        let conversation = renderer.map(|renderer| Conversation::new(renderer, history));
        let ceiling = if query.is_some() { resident.tokens + room / 5 * 3 } else { budget };
        let mut fitted =
            conversation.as_ref().map(|c| c.fit(resident.clone(), ceiling)).transpose()?;
        let mut shown: Vec<_> = match &fitted {
            Some(fitted) => fitted.shown.clone(),
            None => {
                let unread = history.live_unread().map(|turn| (turn.slot, turn.id));
                history.live().map(|turn| (turn.slot, turn.memory.id)).chain(unread).collect()
            }
        };
        shown.extend(history.summary.as_ref().map(|row| (row.slot, row.memory.id)));
        let blocks = resident.input.blocks.iter().map(|block| &*block.value).collect();
        let shown = Shown { blocks, turns: &shown };
        let recalled = query.map(|query| self.recalled(query, &shown)).transpose()?;

        let mut layout = fitted.as_ref().map_or(&resident, |fitted| &fitted.layout).clone();
        let mut left_out = self.add_recalled(&mut layout, recalled.unwrap_or_default())?;
        let has_room_to_spare = ceiling < budget && budget - layout.tokens > room / 20;
        if let (Some(conversation), Some(fitted)) = (&conversation, &mut fitted)
            && !fitted.is_whole
            && has_room_to_spare
        {
            let without_session = resident.with(|input| {
                input.today.clone_from(&layout.input.today);
                input.memories.clone_from(&layout.input.memories);
                input.memories_left_out = layout.input.memories_left_out;
            })?;
            if without_session.tokens <= budget {
                *fitted = conversation.fit(without_session, budget)?;
                layout = fitted.layout.clone();
                let is_shown =
                    |line: &MemoryLine| fitted.shown.iter().any(|s| Some(s.1) == line.item.id);
                layout.try_to(budget, |input| input.memories.retain(|line| !is_shown(line)))?;
                left_out.retain(|line| !is_shown(line));
            }
        }
        left_out.extend(fitted.into_iter().flat_map(|fitted| fitted.notes_left_out));
        self.leave_out(left_out.iter().map(Line::item));
        Ok(layout)
    }

    /// Returns the lines that don't fit.
    fn add_recalled(&self, layout: &mut Layout, found: Recollection) -> Result<Vec<MemoryLine>> {
        let Some(renderer) = self.renderers.first().filter(|_| found.is_relevant) else {
            return Ok(Vec::new());
        };
        let space = renderer.space;
        let now = self.request.now.map_or(Ok(space.now()), |now| now.resolve(&space.zone))?;
        let today = now.date().strftime("%A, %Y-%m-%d").to_string();
        layout.try_to(self.budget, |input| input.today = Some(today))?;
        // Room for saying that a set is cut short is set aside first.
        let most = if found.is_a_set { found.lines.len() } else { 0 };
        let may_say_so = layout.try_to(self.budget, |input| input.memories_left_out = most)?;

        let score = |line: &MemoryLine| line.item.score.unwrap_or(0.0);
        let likely = recalled::LIKELY * found.lines.iter().map(score).fold(0.0, f32::max);
        let left_out = layout.fill(self.budget, found.lines, |input, mut lines| {
            lines.sort_by_key(|line| line.order);
            input.memories = lines;
        })?;
        if most > 0 && may_say_so {
            let is_cut_short = left_out.iter().any(|line| score(line) >= likely);
            let count = if is_cut_short { left_out.len() } else { 0 };
            layout.try_to(self.budget, |input| input.memories_left_out = count)?;
        }
        Ok(left_out)
    }

    fn finish(self, layout: &Layout, history: &History) -> Result<Context> {
        let Layout { input, tokens, .. } = layout;
        let live_turns = history.live().count() + history.live_unread().count();
        let turns_wanted = if self.wants(Layer::Session) { live_turns } else { 0 };
        let Self { mut context, template, engine, request, .. } = self;
        context.text = template.render(input)?;
        context.tokens = *tokens;
        let pages = input.blocks.iter().chain(&input.skills).map(Line::item);
        let memories =
            input.memories.iter().chain(&input.notes).chain(&input.turns).map(Line::item);
        context.items = pages.chain(memories).cloned().collect();

        let mut counted = 0;
        for layer in LAYERS {
            let text = template.render(&input.up_to(layer))?;
            if layer == Layer::Skills {
                let same = text.bytes().zip(context.text.bytes()).take_while(|(a, b)| a == b);
                context.resident_bytes = context.text.floor_char_boundary(same.count());
            }
            let report = context.layers.entry(layer).or_default();
            report.tokens = count_tokens(&text).min(*tokens).saturating_sub(counted);
            counted += report.tokens;
            report.shown += context.items.iter().filter(|item| item.layer == layer).count();
            report.left_out += context.left_out.iter().filter(|item| item.layer == layer).count();
            if layer == Layer::Session {
                report.left_out += turns_wanted - input.turns.len();
            }
        }
        if request.counts_as_use {
            engine.uses.note(input.memories.iter().filter_map(|line| line.item.id));
        }
        Ok(context)
    }
}
