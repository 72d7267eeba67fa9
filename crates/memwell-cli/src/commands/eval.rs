use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::ArgGroup;
use memwell::ContextRequest;
use memwell::policy::LlmSettings;
use memwell_eval::{Benchmark, Contender, Evaluation, Progress};

use crate::app::App;
use crate::failure::{Failure, Result, Status};
use crate::flags::{EffortFlag, ThresholdFlags};
use crate::notices::Unit;
use crate::render::{harmless, table};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("with_context").args(["compare", "answer"]).multiple(true))]
pub(crate) struct Args {
    /// Which benchmark's files to read
    benchmark: Benchmark,
    /// Its file or folder
    path: PathBuf,
    /// Only the first N histories or sets
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// Also ask these questions, one a line, and report how many return nothing
    #[arg(long, value_name = "PATH", conflicts_with = "compare")]
    off_topic: Option<PathBuf>,
    #[command(flatten)]
    threshold: ThresholdFlags,
    #[command(flatten)]
    effort: EffortFlag,
    /// Also report recall@10 without each group of signals
    #[arg(long, conflicts_with_all = ["compare", "effort"])]
    ablate: bool,
    /// Compare the policies and two baselines; llm takes part if it has an endpoint
    #[arg(long)]
    compare: bool,
    /// Compare only these
    #[arg(long, value_name = "LIST", value_delimiter = ',', requires = "compare")]
    only: Vec<Contender>,
    /// The share of a history's tokens that the baselines long and recent keep
    #[arg(long, value_name = "SHARE", default_value_t = 0.5, value_parser = share, requires = "compare")]
    keep: f64,
    /// Have the LLM answer each question from a context, and judge by the benchmark's method
    #[arg(long)]
    answer: bool,
    /// The model that judges, at the same endpoint [default: the one that answers]
    #[arg(long, value_name = "NAME", requires = "answer")]
    judge: Option<String>,
    /// The most tokens of a context, with --compare or --answer [default: 2000]
    #[arg(long, value_name = "TOKENS", requires = "with_context")]
    budget: Option<NonZeroUsize>,
}

pub(super) fn run(app: &App, args: Args) -> Result {
    let misuse = |cause, hint| Err(Failure::new(cause, hint).with_status(Status::Usage));
    if args.benchmark == Benchmark::Factconsolidation
        && (args.compare || args.answer || args.ablate)
    {
        return misuse(
            "factconsolidation is judged only by its first hits",
            "leave out --compare, --answer and --ablate, or name another benchmark",
        );
    }
    if args.judge.as_ref().is_some_and(|name| name.trim().is_empty()) {
        return misuse("--judge is empty", "give a model's name");
    }
    let answerer = args.answer.then(|| llm_settings(app, "--answer")).transpose()?;
    let contenders = if args.compare { contenders(app, &args.only)? } else { Vec::new() };
    let uses_llm =
        contenders.contains(&Contender::Llm) || app.settings.options.policy.name() == "llm";
    let mut context = match args.compare || args.answer {
        true => app.context_request(None)?,
        false => ContextRequest::new(0),
    };
    context.budget = args.budget.map_or(context.budget, usize::from);
    context.effort = args.effort.into();
    let kept_store = app.settings.db.clone().filter(|_| app.has_db_flag);
    let report = memwell_eval::evaluate(&Evaluation {
        benchmark: args.benchmark,
        path: args.path,
        limit: args.limit.map_or(usize::MAX, NonZeroUsize::get),
        off_topic: args.off_topic,
        min_score: args.threshold.min_score(),
        relevant_score: args.threshold.or_relevant(),
        ablate: args.ablate,
        contenders,
        keep: args.keep,
        answerer,
        judge: args.judge,
        context,
        options: app.settings.options.clone(),
        llm: uses_llm.then(|| llm_settings(app, "the llm policy")).transpose()?,
        kept_store: kept_store.map(crate::postgres::with_environment).transpose()?,
        observer: &|progress| match progress {
            Progress::Started { what, done, total } => {
                app.notices.progress(what, done, Some(total), Unit::Items)
            }
            Progress::Unscored(error) => app.notices.warn(&error.into()),
        },
    })?;
    app.notices.end_progress();
    app.output.show(&report, |report| {
        let cells = |row: &Vec<String>| row.iter().map(|cell| harmless(cell)).collect();
        let figures = table(&Vec::from_iter(report.rows().iter().map(cells)));
        match report.comparison() {
            Some(it) => format!(
                "{figures}\n\nOf {} questions, with --keep {} and --budget {}.",
                it.questions, it.keep, it.budget
            ),
            None => figures,
        }
    })
}

fn contenders(app: &App, only: &[Contender]) -> Result<Vec<Contender>> {
    let mut chosen = <Contender as clap::ValueEnum>::value_variants().to_vec();
    if !only.is_empty() {
        chosen.retain(|contender| only.contains(contender));
    } else if !app.settings.llm.names_a_server()? {
        app.notices.note("llm is left out, since it has no endpoint; MEMWELL_LLM_URL names one");
        chosen.retain(|contender| *contender != Contender::Llm);
    }
    Ok(chosen)
}

fn llm_settings(app: &App, user: &str) -> Result<LlmSettings> {
    app.settings.llm.clone().settings(user).map_err(|failure| failure.with_status(Status::Usage))
}

fn share(text: &str) -> Result<f64, &'static str> {
    let share = text.parse().ok().filter(|share| *share > 0.0 && *share <= 1.0);
    share.ok_or("give a number above 0 and up to 1, such as 0.25")
}
