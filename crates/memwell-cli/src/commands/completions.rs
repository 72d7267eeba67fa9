use clap::CommandFactory;
use clap_complete::Shell;

use crate::failure::Result;
use crate::{Cli, output};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Which shell
    shell: Shell,
}

pub(super) fn run(Args { shell }: Args) -> Result {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "memwell", &mut script);
    output::print(String::from_utf8_lossy(&script).trim_end())
}
