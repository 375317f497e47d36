//! The commands. Each has a file with its help text, its arguments and one `run`, which returns the summary to print.

mod agree;
mod annotate;
mod cdm;
mod coded;
mod context;
mod covariates;
mod demo;
mod evaluate;
mod inputs;
mod profile;
mod review;
mod run;
mod tasks;
mod train;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use collabscope::Result;
use collabscope::codebook::Codebook;

use context::{Context, GlobalArgs};

/// Code team logs with collaborative problem solving skills, profile the players and fit Team-CDMs
#[derive(Parser)]
#[command(
    version,
    max_term_width = 110,
    after_help = "Examples:
  collabscope demo --out results              see everything, on a simulated study
  collabscope run class.csv --out results     do the same with your own log
  collabscope run --help                      a command's options and examples"
)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: GlobalArgs,
}

#[derive(Subcommand)]
enum Command {
    Demo(Box<demo::Args>),
    Run(Box<run::Args>),
    Annotate(Box<annotate::Args>),
    Train(Box<train::Args>),
    Evaluate(Box<evaluate::Args>),
    Review(Box<review::Args>),
    Agree(Box<agree::Args>),
    Profile(Box<profile::Args>),
    Covariates(Box<covariates::Args>),
    Cdm(Box<cdm::Args>),
    /// Print the built-in CPS codebook, as the start of your own
    #[command(after_help = "Example:\n  collabscope codebook > ours.toml")]
    Codebook,
    /// Print a script that makes your shell complete these commands
    #[command(
        after_help = "Example:\n  collabscope completions bash > ~/.local/share/bash-completion/completions/collabscope"
    )]
    Completions {
        /// Your shell
        shell: Shell,
    },
}

impl Cli {
    pub fn run(self) -> Result<String> {
        let context = &mut Context::new(self.global)?;
        match self.command {
            Command::Demo(args) => demo::run(&args, context),
            Command::Run(args) => run::run(&args, context),
            Command::Annotate(args) => annotate::run(&args, context),
            Command::Train(args) => train::run(&args, context),
            Command::Evaluate(args) => evaluate::run(&args, context),
            Command::Review(args) => review::run(&args, context),
            Command::Agree(args) => agree::run(&args, context),
            Command::Profile(args) => profile::run(&args, context),
            Command::Covariates(args) => covariates::run(&args, context),
            Command::Cdm(args) => cdm::run(&args, context),
            Command::Codebook => Ok(Codebook::CPS_TOML.to_owned()),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "collabscope", &mut script);
                Ok(String::from_utf8_lossy(&script).into_owned())
            }
        }
    }
}
