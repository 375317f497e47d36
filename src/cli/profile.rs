//! `collabscope profile`.

use std::path::PathBuf;

use collabscope::Result;

use super::context::Context;

/// Not built yet
#[derive(clap::Args)]
pub struct Args {
    /// The input table
    table: PathBuf,
    /// Folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn run(args: &Args, context: &mut Context) -> Result<String> {
    let folder = context.folder(&args.out, "profile")?;
    context.table(&args.table, &[])?;
    context.progress(1, "profile").finish();
    context.commit(&folder, Vec::new())
}
