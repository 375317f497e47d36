//! The `collabscope` command: it parses arguments, calls the library and prints.

mod cli;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;
use collabscope::Error;

fn main() -> ExitCode {
    // Writes to a closed pipe are ignored: by then the results are on disk.
    match cli::Cli::parse().run() {
        Ok(summary) => {
            let _ = writeln!(std::io::stdout(), "{}", summary.trim_end());
            ExitCode::SUCCESS
        }
        Err(error) => {
            let _ = writeln!(std::io::stderr(), "error: {error}");
            ExitCode::from(if matches!(error, Error::Usage(_)) { 2 } else { 1 })
        }
    }
}
