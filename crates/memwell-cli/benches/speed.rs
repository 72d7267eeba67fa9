//! Speed, as ratios from one run: `cargo bench --bench speed -- /path/to/locomo10.json`.

use std::error::Error;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use memwell::{Memwell, Options, RecallRequest};
use memwell_encoder::{Encoder, Precision};
use memwell_eval::benchmarks::{History, locomo};
use memwell_testkit::{Database, model_cache, model_folder};
use serde_json::json;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result {
    let path = std::env::args().skip(1).find(|arg| !arg.starts_with('-'));
    let histories = locomo(Path::new(&path.ok_or("give the full path of LoCoMo's file")?))?;
    let texts: Vec<&str> =
        histories.iter().flat_map(|h| &h.messages).map(|m| m.text.as_str()).collect();
    let int8 = Encoder::load(&model_folder(), Precision::Int8)?;
    embedding(&int8, &texts[..texts.len().min(256)])?;
    warm_recall(&int8, &histories)?;
    import(&texts)
}

fn milliseconds<T, E: Into<Box<dyn Error>>>(
    work: impl FnOnce() -> std::result::Result<T, E>,
) -> Result<f64> {
    let start = Instant::now();
    work().map_err(Into::into)?;
    Ok(start.elapsed().as_secs_f64() * 1000.0)
}

/// The medians of times that were taken in turns, so that noise falls on both alike.
fn report(what: &str, pairs: &[[f64; 2]]) {
    let [a, b] = [0, 1].map(|side| {
        let mut times: Vec<_> = pairs.iter().map(|pair| pair[side]).collect();
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    });
    println!("{what}: {:.2} ({a:.1} ms / {b:.1} ms)", a / b);
}

fn embedding(int8: &Encoder, texts: &[&str]) -> Result {
    let f32 = Encoder::load(&model_folder(), Precision::F32)?;
    let time = |encoder: &Encoder| milliseconds(|| encoder.encode(texts, 160));
    let pairs = (0..5).map(|_| Ok([time(int8)?, time(&f32)?])).collect::<Result<Vec<_>>>()?;
    report("256 messages in int8 / in f32", &pairs);
    Ok(())
}

fn warm_recall(encoder: &Encoder, histories: &[History]) -> Result {
    let database = Database::sqlite();
    let mut pairs = Vec::new();
    let store = Memwell::open(&database.location, Options::new(model_cache()))?;
    for (number, history) in histories.iter().enumerate() {
        let space = store.space(number.to_string().parse()?);
        space.import(history.messages.iter().map(|m| ((), m.clone())), |(), error| {
            panic!("{error}")
        })?;
        for question in &history.questions {
            let recall = milliseconds(|| space.recall(&RecallRequest::new(&question.text)))?;
            pairs.push([recall, milliseconds(|| encoder.encode(&[&question.text], 128))?]);
        }
    }
    report("a warm recall / encoding its query", &pairs);
    Ok(())
}

fn import(texts: &[&str]) -> Result {
    let memwell = |database: &Database, args: &[&str]| -> Result {
        let mut command = Command::new(env!("CARGO_BIN_EXE_memwell"));
        command.args(["--db", &database.location]).args(args).current_dir(database.folder());
        let output = command.stdout(Stdio::null()).output()?;
        output.status.success().then_some(()).ok_or(String::from_utf8_lossy(&output.stderr).into())
    };
    let with_lines = |count: usize| -> Result<Database> {
        let line = |(n, text)| {
            json!({"session": n / 25, "text": format!("{text} {n}")}).to_string() + "\n"
        };
        let lines: String = (0..count).zip(texts.iter().cycle()).map(line).collect();
        let database = Database::sqlite();
        std::fs::write(database.folder().join("lines.jsonl"), lines)?;
        Ok(database)
    };
    let mut imports = Vec::new();
    let mut starts = Vec::new();
    for _ in 0..3 {
        let large = with_lines(100_000)?;
        let small = with_lines(2000)?;
        let recall = |database| milliseconds(|| memwell(database, &["recall", "pottery class"]));
        let imported = milliseconds(|| memwell(&large, &["import", "lines.jsonl", "--no-wait"]))?;
        let found = recall(&large)?;
        memwell(&small, &["import", "lines.jsonl", "--no-wait"])?;
        starts.push([found, recall(&small)?]);
        imports.push([imported + found, milliseconds(|| memwell(&small, &["work"]))?]);
    }
    report("importing 100,000 and finding one / embedding 2,000", &imports);
    report("a new process's keyword recall among 100,000 / among 2,000", &starts);
    Ok(())
}
