//! An HTTP server on loopback that answers from a script, in the place of an LLM.

use std::collections::{HashMap, VecDeque};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

/// Gives its queued replies in order, then those of [`Server::answer_with`], else status 418.
pub struct Server {
    address: SocketAddr,
    script: Arc<Mutex<Script>>,
}

type Answerer = Arc<dyn Fn(&Request) -> Reply + Send + Sync>;

#[derive(Default)]
struct Script {
    queue: VecDeque<Reply>,
    otherwise: Option<Answerer>,
    requests: Vec<Request>,
    is_stopped: bool,
}

impl Server {
    /// On a free port, until it is dropped.
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a port on loopback");
        let address = listener.local_addr().expect("its address");
        let script = Arc::<Mutex<Script>>::default();
        let shared = Arc::clone(&script);
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !lock(&shared).is_stopped) {
                let script = Arc::clone(&shared);
                // A client that has timed out is gone before its reply is written.
                thread::spawn(move || _ = serve(&stream, &script));
            }
        });
        Self { address, script }
    }

    /// Its base URL, which ends in `/v1`.
    pub fn url(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    /// Queues a reply.
    pub fn push(&self, reply: Reply) -> &Self {
        lock(&self.script).queue.push_back(reply);
        self
    }

    /// Sets what answers while the queue is empty.
    pub fn answer_with(&self, answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) {
        lock(&self.script).otherwise = Some(Arc::new(answer));
    }

    /// Takes the requests that have come since it was last asked.
    pub fn requests(&self) -> Vec<Request> {
        std::mem::take(&mut lock(&self.script).requests)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        lock(&self.script).is_stopped = true;
        // Wakes the thread that accepts.
        _ = TcpStream::connect(self.address);
    }
}

fn lock(script: &Mutex<Script>) -> MutexGuard<'_, Script> {
    script.lock().expect("nothing panics under this lock")
}

fn serve(mut stream: &TcpStream, script: &Mutex<Script>) -> io::Result<()> {
    let request = Request::read(stream)?;
    let (queued, otherwise) = {
        let mut script = lock(script);
        script.requests.push(request.clone());
        (script.queue.pop_front(), script.otherwise.clone())
    };
    let reply = queued.or_else(|| Some(otherwise?(&request)));
    let Reply { status, headers, body, delay } =
        reply.unwrap_or_else(|| Reply::error(418, "no reply is scripted"));
    thread::sleep(delay);
    let Some(status) = status else { return Ok(()) };
    let head = format!("HTTP/1.1 {status} Scripted\r\nConnection: close\r\n{headers}");
    stream.write_all(format!("{head}Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())
}

/// What a client sent.
#[derive(Debug, Clone)]
pub struct Request {
    /// With its query.
    pub path: String,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
    /// As it was sent.
    pub body: String,
}

impl Request {
    fn read(stream: &TcpStream) -> io::Result<Self> {
        let mut reader = BufReader::new(stream);
        let lines = reader.by_ref().lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let path = head.first().and_then(|line| line.split(' ').nth(1));
        let path = path.ok_or(io::ErrorKind::InvalidData)?.into();
        let headers: HashMap<_, _> = (head[1..].iter().filter_map(|line| line.split_once(':')))
            .map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()))
            .collect();
        let length = headers.get("content-length").and_then(|length| length.parse().ok());
        let body = io::read_to_string(reader.take(length.unwrap_or(0)))?;
        Ok(Self { path, headers, body })
    }

    /// The body.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).expect("a body of JSON")
    }

    /// A chat's system prompt, in either protocol.
    pub fn instructions(&self) -> String {
        let body = self.json();
        let system = body["system"].as_str().or(body["messages"][0]["content"].as_str());
        system.expect("a system prompt").into()
    }

    /// The JSON in a chat's last message, in either protocol.
    pub fn data(&self) -> Value {
        let body = self.json();
        let text = body["messages"].as_array().and_then(|all| all.last()?["content"].as_str());
        serde_json::from_str(text.expect("a message")).expect("a message of JSON")
    }

    /// The texts whose embeddings are asked for.
    pub fn inputs(&self) -> Vec<String> {
        serde_json::from_value(self.json()["input"].take()).expect("a list of texts")
    }
}

/// What the server sends. A chat's reply reports 100 tokens in and 20 out.
#[derive(Debug, Clone)]
pub struct Reply {
    status: Option<u16>,
    headers: String,
    body: String,
    delay: Duration,
}

impl Reply {
    /// Any status and body.
    pub fn new(status: u16, body: impl ToString) -> Self {
        Self { status: Some(status), body: body.to_string(), ..Self::hang_up() }
    }

    /// Closes the connection without a word.
    pub fn hang_up() -> Self {
        Self { status: None, headers: String::new(), body: String::new(), delay: Duration::ZERO }
    }

    /// An error, in the form that both protocols share.
    pub fn error(status: u16, message: &str) -> Self {
        Self::new(status, json!({"type": "error", "error": {"message": message}}))
    }

    /// A finished chat completion.
    pub fn openai(text: impl ToString) -> Self {
        Self::openai_ending(text, "stop")
    }

    /// A chat completion with this `finish_reason`.
    pub fn openai_ending(text: impl ToString, reason: &str) -> Self {
        let message = json!({"role": "assistant", "content": text.to_string(), "refusal": null});
        let choice = json!({"index": 0, "message": message, "finish_reason": reason});
        let usage = json!({"prompt_tokens": 100, "completion_tokens": 20});
        Self::new(200, json!({"object": "chat.completion", "choices": [choice], "usage": usage}))
    }

    /// A finished message of Anthropic's.
    pub fn anthropic(text: impl ToString) -> Self {
        Self::anthropic_ending(text, "end_turn")
    }

    /// A message of Anthropic's with this `stop_reason`.
    pub fn anthropic_ending(text: impl ToString, reason: &str) -> Self {
        Self::message(json!({"type": "text", "text": text.to_string()}), reason)
    }

    /// A message of Anthropic's that calls a tool.
    pub fn anthropic_tool(input: Value) -> Self {
        let block = json!({"type": "tool_use", "id": "toolu_1", "name": "reply", "input": input});
        Self::message(block, "tool_use")
    }

    fn message(block: Value, reason: &str) -> Self {
        let usage = json!({"input_tokens": 100, "output_tokens": 20});
        let body =
            json!({"type": "message", "content": [block], "stop_reason": reason, "usage": usage});
        Self::new(200, body)
    }

    /// Embeddings, numbered in order.
    pub fn embeddings(vectors: impl IntoIterator<Item = Vec<f32>>) -> Self {
        let entry = |(index, vector)| json!({"index": index, "embedding": vector});
        let data: Vec<_> = vectors.into_iter().enumerate().map(entry).collect();
        Self::new(200, json!({"object": "list", "data": data}))
    }

    /// Adds a header.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }

    /// Waits before it is sent.
    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }
}
