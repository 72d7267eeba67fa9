mod listing;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use memwell::{Copied, PartialFile};

use super::backup::contents;
use crate::app::App;
use crate::failure::{Failure, Result, Status};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Every space, and the keys
    #[arg(long)]
    all_spaces: bool,
    /// Only jsonl has everything; the others have what is current, for people to read [default: as FILE ends in .csv or .md, else jsonl]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write to this new file, which only you can read, and not to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Jsonl,
    Markdown,
    Csv,
}

pub(super) fn run(app: &App, args: Args) -> Result {
    let ending = args.output.as_ref().and_then(|path| path.extension()?.to_str());
    let format = args.format.unwrap_or(match ending.map(str::to_lowercase).as_deref() {
        Some("csv") => Format::Csv,
        Some("md") => Format::Markdown,
        _ => Format::Jsonl,
    });
    if args.all_spaces && format != Format::Jsonl {
        let failure = Failure::new("only jsonl holds several spaces", "export each with --space");
        return Err(failure.with_status(Status::Usage));
    }
    let export = |out: &mut dyn Write| -> Result<Copied> {
        let out = &mut BufWriter::with_capacity(1 << 16, out);
        Ok(match (args.all_spaces, format) {
            (true, _) => app.open_existing("export --all-spaces")?.export(out)?,
            (_, Format::Jsonl) => app.space(&app.open()?).export(out)?,
            (_, Format::Markdown) => listing::markdown(&app.space(&app.open()?), out)?,
            (_, Format::Csv) => listing::csv(&app.space(&app.open()?), out)?,
        })
    };
    let Some(path) = &args.output else {
        let mut out = Stdout { is_closed: false };
        let status = |failure: Failure, is_closed| {
            if is_closed { failure.with_status(Status::PipeClosed) } else { failure }
        };
        return export(&mut out).map(drop).map_err(|failure| status(failure, out.is_closed));
    };
    let failure = |error: io::Error| {
        Failure::new(error, "name a new file that you may write").within(path.display())
    };
    let (partial, mut file) = PartialFile::create(path).map_err(failure)?;
    let copied = export(&mut file)?;
    file.sync_all().and_then(|()| partial.finish()).map_err(failure)?;
    app.output.show(&copied, |copied| format!("Exported {}", contents(copied)))
}

struct Stdout {
    is_closed: bool,
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        io::stdout()
            .write(bytes)
            .inspect_err(|error| self.is_closed = error.kind() == io::ErrorKind::BrokenPipe)
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}
