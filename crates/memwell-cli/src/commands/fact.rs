use memwell::{
    CorrectRequest, EndRequest, FactType, FactsRequest, MemoryId, NewFact, Statement, TimeInput,
    Trust, UndoRequest,
};
use memwell_api::ops;

use crate::app::App;
use crate::failure::Result;
use crate::flags::{ViewpointFlags, parsed};
use crate::render::{facts, harmless};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// State a fact; a new value of a relation such as lives_in ends the last
    Add(AddArgs),
    /// Show the current facts, or those of another time
    List(ListArgs),
    /// Replace a fact that was wrong all along
    Correct(CorrectArgs),
    /// End a fact that was true once
    End(EndArgs),
    /// Show a fact with those before and after it
    History(HistoryArgs),
    /// Take back a fact, an ending or a correction, and so restore what it replaced
    Undo(UndoArgs),
}

#[derive(clap::Args)]
pub(crate) struct AddArgs {
    /// Whom or what it is about; I is the space's person, who goes by `user`
    subject: String,
    /// Such as lives_in, works_at or likes
    relation: String,
    /// What the relation leads to
    #[arg(allow_negative_numbers = true)]
    object: String,
    /// When it became true [default: when it was said]
    #[arg(long, value_name = "TIME", value_parser = parsed::<TimeInput>)]
    from: Option<TimeInput>,
    /// When it stops being true
    #[arg(long, value_name = "TIME", value_parser = parsed::<TimeInput>)]
    until: Option<TimeInput>,
    /// When it was said [default: now]
    #[arg(long, value_name = "TIME", value_parser = parsed::<TimeInput>)]
    at: Option<TimeInput>,
    /// The fact as a sentence [default: one made of its parts]
    #[arg(long, value_name = "SENTENCE")]
    text: Option<String>,
    /// semantic, episodic or procedural
    #[arg(long = "type", value_name = "TYPE", default_value = "semantic", value_parser = parsed::<FactType>)]
    fact_type: FactType,
    /// Such as person
    #[arg(long, value_name = "TYPE")]
    subject_type: Option<String>,
    /// Such as place
    #[arg(long, value_name = "TYPE")]
    object_type: Option<String>,
    #[command(flatten)]
    writer: TrustFlag,
    /// Return once it is stored, and leave embedding to `memwell work`
    #[arg(long)]
    no_wait: bool,
}

#[derive(clap::Args)]
struct TrustFlag {
    /// owner, user, agent or external [default: user]
    #[arg(long, value_name = "LEVEL", value_parser = parsed::<Trust>)]
    trust: Option<Trust>,
}

#[derive(clap::Args)]
pub(crate) struct ListArgs {
    /// Only about this entity, by any of its names
    #[arg(long, value_name = "NAME")]
    subject: Option<String>,
    /// Only with this relation
    #[arg(long, value_name = "NAME")]
    relation: Option<String>,
    /// Only semantic, episodic or procedural ones
    #[arg(long = "type", value_name = "TYPE", value_parser = parsed::<FactType>)]
    fact_type: Option<FactType>,
    #[command(flatten)]
    viewpoint: ViewpointFlags,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("change").required(true).multiple(true))]
pub(crate) struct CorrectArgs {
    /// The fact's id
    #[arg(value_parser = parsed::<MemoryId>)]
    id: MemoryId,
    /// The right object
    #[arg(group = "change", allow_negative_numbers = true)]
    object: Option<String>,
    /// The right sentence
    #[arg(long, value_name = "SENTENCE", group = "change")]
    text: Option<String>,
    /// When it really began
    #[arg(long, value_name = "TIME", group = "change", value_parser = parsed::<TimeInput>)]
    from: Option<TimeInput>,
    /// When it really ended
    #[arg(long, value_name = "TIME", group = "change", value_parser = parsed::<TimeInput>)]
    until: Option<TimeInput>,
    #[command(flatten)]
    writer: TrustFlag,
}

#[derive(clap::Args)]
pub(crate) struct EndArgs {
    /// The fact's id
    #[arg(value_parser = parsed::<MemoryId>)]
    id: MemoryId,
    /// When it ended [default: now]
    #[arg(long, alias = "until", value_name = "TIME", value_parser = parsed::<TimeInput>)]
    at: Option<TimeInput>,
    #[command(flatten)]
    writer: TrustFlag,
}

#[derive(clap::Args)]
pub(crate) struct HistoryArgs {
    /// A fact's id, or a subject
    #[arg(value_name = "ID|SUBJECT")]
    about: String,
    /// With a subject, only this relation
    relation: Option<String>,
}

#[derive(clap::Args)]
pub(crate) struct UndoArgs {
    /// A fact's id, or that of a step in `memwell why`
    #[arg(value_parser = parsed::<MemoryId>)]
    id: MemoryId,
    #[command(flatten)]
    writer: TrustFlag,
}

pub(super) fn run(app: &mut App, command: Command) -> Result {
    match command {
        Command::Add(args) => add(app, args),
        Command::List(args) => {
            let mut request = FactsRequest::default();
            request.subject = args.subject;
            request.relation = args.relation;
            request.fact_type = args.fact_type;
            request.viewpoint = args.viewpoint.into();
            list(app, &request)
        }
        Command::Correct(args) => {
            let mut request = CorrectRequest::new(args.id);
            request.object = args.object;
            request.text = args.text;
            request.trust = args.writer.trust;
            request.from = args.from;
            request.until = args.until;
            app.output
                .show(&app.space_of(args.id)?.call(ops::CorrectFact(request))?, facts::outcome)
        }
        Command::End(args) => {
            let mut request = EndRequest::new(args.id);
            request.at = args.at;
            request.trust = args.writer.trust;
            app.output.show(&app.space_of(args.id)?.call(ops::EndFact(request))?, facts::outcome)
        }
        Command::History(args) => history(app, args),
        Command::Undo(args) => {
            let mut request = UndoRequest::new(args.id);
            request.trust = args.writer.trust;
            app.output.show(&app.space_of(args.id)?.call(ops::UndoFact(request))?, |step| {
                let what = if step.denies { "the end of: " } else { "" };
                format!("Took back {what}{}", harmless(&step.text))
            })
        }
    }
}

fn add(app: &mut App, args: AddArgs) -> Result {
    let mut statement = Statement::new(args.subject, args.relation, args.object);
    statement.from = args.from;
    statement.until = args.until;
    statement.text = args.text;
    statement.fact_type = args.fact_type;
    statement.subject_type = args.subject_type;
    statement.object_type = args.object_type;
    let mut fact = NewFact::new(statement);
    fact.at = args.at;
    fact.trust = args.writer.trust;
    app.settings.options.wait_for_jobs = !args.no_wait;
    app.output.show(&app.space(&app.open()?).call(ops::AddFact(fact))?, facts::outcome)
}

fn list(app: &App, request: &FactsRequest) -> Result {
    let store = app.open()?;
    let listed = app.space(&store).call(ops::ListFacts(request.clone()))?;
    if listed.facts.is_empty() {
        let why = match request.viewpoint.all {
            true => "no fact matches; `memwell entity list` shows whom facts are about",
            false => "no fact matches; --all adds those that have ended or are archived",
        };
        app.explain_empty(&store, Some(why))?;
    }
    app.output.show(&listed, |listed| facts::listing(&listed.facts))
}

fn history(app: &App, HistoryArgs { about, relation }: HistoryArgs) -> Result {
    if let Some(id) = about.parse().ok().filter(|_| relation.is_none()) {
        let history = app.space_of(id)?.call(ops::FactHistory { id })?;
        return app.output.show(&history, |history| facts::listing(&history.facts));
    }
    let mut request = FactsRequest::default();
    request.subject = Some(about);
    request.relation = relation;
    request.viewpoint.all = true;
    list(app, &request)
}
