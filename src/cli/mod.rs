//! The commands. Each has a file with its help text, its arguments and one `run`, which returns the summary to print.

mod agree;
mod cdm;
mod context;
mod profile;

use clap::{Parser, Subcommand};
use collabscope::Result;

use context::{Context, GlobalArgs};

/// Code team logs with collaborative problem solving skills, profile the players and fit Team-CDMs.
#[derive(Parser)]
#[command(version, max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: GlobalArgs,
}

#[derive(Subcommand)]
enum Command {
    Agree(Box<agree::Args>),
    Profile(Box<profile::Args>),
    Cdm(Box<cdm::Args>),
}

impl Cli {
    pub fn run(self) -> Result<String> {
        let context = &mut Context::new(self.global)?;
        match self.command {
            Command::Agree(args) => agree::run(&args, context),
            Command::Profile(args) => profile::run(&args, context),
            Command::Cdm(args) => cdm::run(&args, context),
        }
    }
}
