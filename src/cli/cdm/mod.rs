//! `collabscope cdm`: the Team-CDM commands.

mod compare;
pub mod fit;
pub mod options;
mod simulate;
mod study;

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
    Compare(compare::Args),
    Simulate(simulate::Args),
    Study(study::Args),
}

pub fn run(args: &Args, context: &mut Context) -> Result<String> {
    match &args.command {
        Command::Fit(args) => fit::run(args, context),
        Command::Compare(args) => compare::run(args, context),
        Command::Simulate(args) => simulate::run(args, context),
        Command::Study(args) => study::run(args, context),
    }
}
