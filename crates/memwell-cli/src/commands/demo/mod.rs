mod scene;

use console::style;
use memwell::{Kind, Model, RecallRequest};
use memwell_api::{Store, ops};

use super::import::import_text;
use crate::app::App;
use crate::failure::Result;
use crate::{output, render};

const QUESTIONS: [&str; 6] = [
    "Where did Mei move to?",
    "What is the name of her cat?",
    "ORD-48213",
    "我對什麼過敏？",
    "kubernetes",
    "How do I replace a car's brake pads?",
];

pub(super) fn run(app: &App) -> Result {
    let store = app.open()?;
    let space = store.space(app.settings.space.clone().map_or("demo".parse(), Ok)?);
    let stats = space.call(ops::GetStats {})?;
    let is_empty = stats.memories.values().chain(stats.pages.values()).all(|count| *count == 0);
    if is_empty && stats.model == Model::English.to_string() {
        // Named, it stays, though Mei writes Chinese too: a demo mustn't need the large download.
        // If it can't be loaded, the import says so.
        _ = space.call(ops::Reindex { model: Some(stats.model) });
    }
    import_text(app, &store, &space, "conversation.jsonl", memwell_assets::DEMO_CONVERSATION)?;
    // Its blocks would stand in the contexts of a space that is in use.
    if let (Store::Local(store), true) = (&store, is_empty) {
        scene::set(store, space.name())?;
    }
    for question in QUESTIONS {
        let mut request = RecallRequest::new(question);
        request.k = 2;
        request.min_score = RecallRequest::RELEVANT;
        request.filter.kinds = vec![Kind::Message, Kind::Fact];
        app.output.show(&space.call(ops::Recall(request))?, |recalled| {
            let hits = Some(render::hits(&recalled.hits)).filter(|hits| !hits.is_empty());
            format!(
                "\n{}\n{}",
                style(question).bold(),
                hits.as_deref().unwrap_or("Nothing relevant")
            )
        })?;
    }
    if app.output.is_json() {
        return Ok(());
    }
    let name = render::harmless(space.name().as_str());
    output::print(&format!(
        "\nAsk your own: memwell --space {name} recall \"When is the wedding?\"\n\
         Look inside:  memwell --space {name} ui"
    ))
}
