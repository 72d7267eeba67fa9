//! A server under load, as ratios from one run: `cargo bench --bench load -- /path/to/locomo10.json`.
//! A `postgres://` URL of an empty database after it is used in the place of SQLite.

use std::error::Error;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use memwell::{Memwell, NewMemory, Options, RestoreRequest};
use memwell_encoder::{Encoder, Precision};
use memwell_eval::benchmarks::locomo;
use memwell_testkit::{Database, model_cache, model_folder};
use serde_json::{Value, json};

type Result<T = ()> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const SPACES: usize = 1000;
const MESSAGES_PER_SPACE: usize = 40;
const CONNECTIONS: usize = 64;
const IMPORTED: usize = 100_000;
const MB: usize = 1 << 20;

struct Data {
    texts: Vec<String>,
    questions: Vec<String>,
}

fn main() -> Result {
    let args: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let histories = locomo(Path::new(args.first().ok_or("give the full path of LoCoMo's file")?))?;
    let data = &Data {
        texts: histories.iter().flat_map(|h| &h.messages).map(|m| m.text.clone()).collect(),
        questions: histories.iter().flat_map(|h| &h.questions).map(|q| q.text.clone()).collect(),
    };
    let database = Database::sqlite();
    let location = args.get(1).unwrap_or(&database.location);
    fill(location, data)?;
    let encoder = Encoder::load(&model_folder(), Precision::Int8)?;

    // The second cap holds only a part of the indexes.
    for (cap, seconds) in [(256 * MB, 60), (32 * MB, 20)] {
        let server = Server::start(location, database.folder(), cap)?;
        let callers = [std::thread::available_parallelism()?.get(), CONNECTIONS];
        let before = callers.map(|callers| encodings_a_second(&encoder, data, callers));
        let (recalls, failed, index_bytes) =
            mixed_load(&server, data, Duration::from_secs(seconds))?;
        println!("{recalls:.0} recalls a second; {failed} requests failed");
        for (callers, before) in callers.into_iter().zip(before) {
            let alone = f64::midpoint(before?, encodings_a_second(&encoder, data, callers)?);
            println!(
                "  to the encoder alone, {callers} callers: {:.2} ({alone:.0})",
                recalls / alone
            );
        }
        let index = index_bytes / MB;
        let cap = cap / MB;
        let peak = server.peak_memory();
        println!("  indexes at most {index} of {cap} MB; the process at most {peak}");
    }
    during_an_import(&Server::start(location, database.folder(), 256 * MB)?, data)
}

/// Embedding takes minutes, so its result is kept as a backup.
fn fill(location: &str, data: &Data) -> Result {
    let store = Memwell::open(location, Options::new(model_cache()))?;
    let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join("load.db");
    if kept.exists() {
        return Ok(store.restore(&RestoreRequest::new(kept)).map(drop)?);
    }
    let mut texts = data.texts.iter().cycle();
    for number in 0..SPACES {
        let message = |text: &String| {
            let mut message = NewMemory::new(text);
            message.session = Some("first".into());
            message
        };
        let messages = texts.by_ref().take(MESSAGES_PER_SPACE).map(message).collect();
        store.space(number.to_string().parse()?).remember_all(messages)?;
    }
    Ok(store.backup(&kept).map(drop)?)
}

fn side_by_side<T: Send>(count: usize, work: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
    std::thread::scope(|scope| {
        let work = &work;
        let threads: Vec<_> = (0..count).map(|number| scope.spawn(move || work(number))).collect();
        threads.into_iter().map(|thread| thread.join().map_err(|_| "a thread panicked")?).collect()
    })
}

/// Each caller sends one query at a time. More callers than cores share passes.
fn encodings_a_second(encoder: &Encoder, data: &Data, callers: usize) -> Result<f64> {
    let start = Instant::now();
    let counts = side_by_side(callers, |_| {
        let queries = data.questions.iter().cycle().take_while(|_| start.elapsed().as_secs() < 5);
        queries.map(|query| Ok(encoder.encode(&[query], 128)?.len())).sum::<Result<usize>>()
    })?;
    Ok(counts.iter().sum::<usize>() as f64 / start.elapsed().as_secs_f64())
}

/// Recalls a second, failed requests, and the most bytes of indexes.
fn mixed_load(server: &Server, data: &Data, duration: Duration) -> Result<(f64, usize, usize)> {
    let start = Instant::now();
    let counts = side_by_side(CONNECTIONS + 1, |client| {
        let mut connection = server.connect()?;
        let mut counts = [0; 3];
        let draws =
            (client..).step_by(CONNECTIONS).map(|n| n.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 33);
        for (turn, draw) in (client..).zip(draws).take_while(|_| start.elapsed() < duration) {
            if client == CONNECTIONS {
                counts[2] = counts[2].max(connection.index_bytes()?);
                std::thread::sleep(Duration::from_millis(500));
                continue;
            }
            let space = (draw % SPACES).to_string();
            let is_fine = match turn % 10 {
                0 => {
                    let text = format!("{} {draw}", data.texts[draw / SPACES % data.texts.len()]);
                    connection.post(
                        &space,
                        "memories",
                        &json!({"text": text, "session": "next"}).to_string(),
                    )?
                }
                _ => connection.recall(&space, data, draw / SPACES)?,
            };
            counts[0] += usize::from(is_fine && turn % 10 > 0);
            counts[1] += usize::from(!is_fine);
        }
        Ok(counts)
    })?;
    let [recalls, failed, bytes] =
        [0, 1, 2].map(|n| counts.iter().map(|counts| counts[n]).sum::<usize>());
    Ok((recalls as f64 / start.elapsed().as_secs_f64(), failed, bytes))
}

fn during_an_import(server: &Server, data: &Data) -> Result {
    let mut connection = server.connect()?;
    let mut p95 =
        |spaces: std::ops::Range<usize>, goes_on: &dyn Fn(usize) -> bool| -> Result<f64> {
            let mut times = Vec::new();
            for (turn, space) in spaces.cycle().enumerate().take_while(|(turn, _)| goes_on(*turn)) {
                let start = Instant::now();
                connection
                    .recall(&space.to_string(), data, turn)?
                    .then_some(())
                    .ok_or("a recall failed")?;
                times.push(start.elapsed().as_secs_f64() * 1000.0);
            }
            times.sort_by(f64::total_cmp);
            Ok(times[times.len() * 95 / 100])
        };
    p95(0..SPACES, &|turn| turn < 3 * SPACES)?;
    let line =
        |(n, text)| json!({"session": n / 25, "text": format!("{text} {n}")}).to_string() + "\n";
    let lines: String = (0..IMPORTED).zip(data.texts.iter().cycle()).map(line).collect();

    let idle = p95(1..SPACES, &|turn| turn < SPACES)?;
    let is_stored = AtomicBool::new(false);
    let storing = std::thread::scope(|scope| {
        let import = scope.spawn(|| {
            let done =
                server.connect().and_then(|mut connection| connection.post("0", "import", &lines));
            is_stored.store(true, Relaxed);
            done
        });
        let storing = p95(1..SPACES, &|_| !is_stored.load(Relaxed));
        import
            .join()
            .map_err(|_| "a thread panicked")??
            .then_some(storing)
            .ok_or("the import failed")?
    })?;
    let embedding = p95(1..SPACES, &|turn| turn < SPACES)?;
    for (what, busy) in [("stored", storing), ("embedded", embedding)] {
        println!(
            "p95 while an import is {what} / idle: {:.1} ({busy:.1} ms / {idle:.1} ms)",
            busy / idle
        );
    }
    println!(
        "p95 in the imported space, while it is embedded: {:.1} ms",
        p95(0..1, &|turn| turn < 300)?
    );
    Ok(())
}

struct Server {
    process: Child,
    address: String,
}

impl Server {
    fn start(location: &str, folder: &Path, cap: usize) -> Result<Self> {
        let config = folder.join("config.toml");
        std::fs::write(&config, format!("index_cache_bytes = {cap}"))?;
        let mut command = Command::new(env!("CARGO_BIN_EXE_memwell"));
        command
            .args(["--json", "--db", location, "serve", "--listen", "127.0.0.1:0", "--config"])
            .arg(config);
        command.stdout(Stdio::piped()).stderr(std::fs::File::create(folder.join("log"))?);
        let mut server = Self { process: command.spawn()?, address: String::new() };
        let line = BufReader::new(server.process.stdout.take().ok_or("no output")?).lines().next();
        let ready: Value = serde_json::from_str(&line.ok_or("the server didn't start")??)?;
        server.address = ready["url"].as_str().ok_or("no URL")?.replace("http://", "");
        Ok(server)
    }

    fn connect(&self) -> Result<Connection> {
        let stream = TcpStream::connect(&self.address)?;
        stream.set_nodelay(true)?;
        Ok(Connection(BufReader::new(stream)))
    }

    /// As Linux tells it.
    fn peak_memory(&self) -> String {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id()))
            .unwrap_or_default();
        status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:"))
            .unwrap_or("unknown")
            .trim()
            .into()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).expect("the server is running");
    }
}

/// As little of HTTP as will do, since it shares the cores with the server.
struct Connection(BufReader<TcpStream>);

impl Connection {
    fn ask(&mut self, line: &str, body: &str) -> Result<(bool, Vec<u8>)> {
        let request = format!(
            "{line} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        self.0.get_mut().write_all(request.as_bytes())?;
        let mut head = String::new();
        while self.0.read_line(&mut head)? > 2 {}
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
        let mut reply = vec![0; length.ok_or("the server hung up")?.parse()?];
        self.0.read_exact(&mut reply)?;
        Ok((head.starts_with("HTTP/1.1 200"), reply))
    }

    fn post(&mut self, space: &str, route: &str, body: &str) -> Result<bool> {
        Ok(self.ask(&format!("POST /v1/spaces/{space}/{route}"), body)?.0)
    }

    fn recall(&mut self, space: &str, data: &Data, number: usize) -> Result<bool> {
        self.post(
            space,
            "recall",
            &json!({"query": data.questions[number % data.questions.len()]}).to_string(),
        )
    }

    fn index_bytes(&mut self) -> Result<usize> {
        let metrics = String::from_utf8(self.ask("GET /metrics", "")?.1)?;
        let bytes =
            metrics.lines().find_map(|line| line.strip_prefix("memwell_index_cache_bytes "));
        Ok(bytes.ok_or("the gauge is missing")?.parse()?)
    }
}
