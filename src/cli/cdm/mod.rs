//! `collabscope cdm`: the Team-CDM commands.

mod fit;
mod options;

use collabscope::Result;

use super::context::Context;

/// Fit, compare and simulate Team-CDMs, which tell a lack of knowledge from a lack of teamwork
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Fit(fit::Args),
}

pub fn run(args: &Args, context: &mut Context) -> Result<String> {
    match &args.command {
        Command::Fit(args) => fit::run(args, context),
    }
}
