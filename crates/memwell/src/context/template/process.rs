//! Both ends of the pipe to a template's process. Each message is a line of JSON: first the
//! template, answered with its variables, and then inputs, each answered with its text.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Program, fault};
use crate::{ContextRequest, Error, Result};

/// A template may write this much, and [`MOST_GROWTH`] times what it is given.
const FREE_BYTES: usize = 256 << 10;
const MOST_GROWTH: usize = 4;
/// For all that one context asks of its template.
const TIME_LIMIT: Duration = Duration::from_secs(5);

/// Dropping it ends the process.
pub(super) struct Process {
    child: Child,
    answers: Receiver<String>,
    time_left: Cell<Duration>,
}

impl Process {
    pub(super) fn start(program: &Path, argument: &str) -> Result<Self> {
        let mut command = Command::new(program);
        command.arg(argument).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().map_err(|cause| {
            Error::storage(format!("can't start the template's process: {cause}"))
                .with_hint("check the limit on processes, or use the default template")
        })?;
        // A pipe can't be read with a timeout, but a channel can.
        let (sender, answers) = mpsc::channel();
        if let Some(output) = child.stdout.take() {
            let mut lines = BufReader::new(output).lines().map_while(io::Result::ok);
            std::thread::spawn(move || lines.try_for_each(|line| sender.send(line)));
        }
        Ok(Self { child, answers, time_left: Cell::new(TIME_LIMIT) })
    }

    pub(super) fn ask<T: DeserializeOwned>(&self, question: impl Serialize) -> Result<T> {
        let started = Instant::now();
        let exchange = || -> Option<Result<T, String>> {
            send(&mut self.child.stdin.as_ref()?, &question).ok()?;
            serde_json::from_str(&self.answers.recv_timeout(self.time_left.get()).ok()?).ok()
        };
        let answer = exchange();
        self.time_left.set(self.time_left.get().saturating_sub(started.elapsed()));
        match answer {
            Some(answer) => answer.map_err(fault),
            None => Err(fault("the template is over its limit of memory, depth or time")),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It may have ended already.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl ContextRequest {
    /// The work of the program that [`crate::Options::template_process`] names: it renders one
    /// template, with its standard input and output, until the input ends.
    pub fn serve_template(input: impl BufRead, mut output: impl Write) -> io::Result<()> {
        let mut lines = input.lines();
        let Some(first) = lines.next() else { return Ok(()) };
        let source: String = serde_json::from_str(&first?)?;
        let program = match Program::compile(&source) {
            Ok(program) => program,
            Err(error) => return answer::<()>(&mut output, Err(error)),
        };
        answer(&mut output, program.variables())?;
        for line in lines {
            answer(&mut output, render(&program, &line?))?;
        }
        Ok(())
    }
}

fn render(program: &Program, input: &str) -> Result<String> {
    let values: serde_json::Value = serde_json::from_str(input).map_err(fault)?;
    let text = program.render(&values)?;
    let limit = FREE_BYTES + MOST_GROWTH * input.len();
    if text.len() > limit {
        return Err(fault(format!("the template writes over the limit of {limit} bytes")));
    }
    Ok(text)
}

fn answer<T: Serialize>(output: &mut impl Write, result: Result<T>) -> io::Result<()> {
    // A template's error may quote a value of any size.
    send(output, &result.map_err(|error| format!("{:.500}", error.to_string())))
}

fn send(pipe: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    pipe.write_all(&line)?;
    pipe.flush()
}
