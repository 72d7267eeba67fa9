//! One message a line, on standard input and output. The SDK's own transport drops what it can't
//! parse, which leaves the client waiting for ever.

use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc;
use std::thread::JoinHandle;

use memwell::Limits;
use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;

use super::messages::{self, Malformed};

pub(super) struct Stdio {
    incoming: tokio::sync::mpsc::Receiver<ClientJsonRpcMessage>,
    /// `None` ends the output.
    outgoing: mpsc::Sender<Option<String>>,
}

impl Stdio {
    /// Returns the transport and its writing thread, which ends once the transport is dropped and
    /// everything is written.
    pub(super) fn start(limits: Limits) -> (Self, JoinHandle<io::Result<()>>) {
        let (received, incoming) = tokio::sync::mpsc::channel(1);
        let (outgoing, to_write) = mpsc::channel();
        let answers = outgoing.clone();
        std::thread::spawn(move || {
            while let Ok(Some(message)) = next_message(&mut io::stdin().lock(), limits) {
                let is_delivered = match message {
                    Ok(message) => received.blocking_send(message).is_ok(),
                    Err(malformed) if malformed.wants_an_answer() => {
                        answers.send(Some(malformed.answer().to_string())).is_ok()
                    }
                    Err(_) => true,
                };
                if !is_delivered {
                    break;
                }
            }
        });
        let writing = std::thread::spawn(move || {
            while let Ok(Some(line)) = to_write.recv() {
                writeln!(io::stdout(), "{line}")?;
            }
            Ok(())
        });
        (Self { incoming, outgoing }, writing)
    }
}

impl Drop for Stdio {
    fn drop(&mut self) {
        // The output may have been closed already.
        _ = self.outgoing.send(None);
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let sent = serde_json::to_string(&message).map_err(io::Error::from).and_then(|line| {
            self.outgoing.send(Some(line)).map_err(|_| io::ErrorKind::BrokenPipe.into())
        });
        std::future::ready(sent)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.incoming.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// `None` at the end of the input.
fn next_message(
    input: &mut impl BufRead,
    limits: Limits,
) -> io::Result<Option<Result<ClientJsonRpcMessage, Malformed>>> {
    let limit = limits.request_bytes;
    loop {
        let mut line = Vec::new();
        if input.take((limit as u64).saturating_add(1)).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        if line.len() > limit && !line.ends_with(b"\n") {
            // Many clients put the id last.
            let mut rest = RestOfLine { input, has_ended: false };
            let malformed = Malformed::too_long(line.as_slice().chain(&mut rest), limit);
            io::copy(&mut rest, &mut io::sink())?;
            return Ok(Some(Err(malformed)));
        }
        if !line.trim_ascii().is_empty() {
            return Ok(Some(messages::parse(&messages::mended(&line), limits)));
        }
    }
}

struct RestOfLine<R> {
    input: R,
    has_ended: bool,
}

impl<R: BufRead> Read for RestOfLine<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.has_ended {
            return Ok(0);
        }
        let available = self.input.fill_buf()?;
        let available = &available[..available.len().min(buffer.len())];
        let newline = available.iter().position(|&byte| byte == b'\n');
        let count = newline.map_or(available.len(), |at| at + 1);
        buffer[..count].copy_from_slice(&available[..count]);
        self.has_ended = newline.is_some();
        self.input.consume(count);
        Ok(count)
    }
}
