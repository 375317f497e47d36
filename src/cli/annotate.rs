//! `collabscope annotate`.

use std::path::PathBuf;

use collabscope::Result;
use collabscope::coding::View;

use super::coded::{Coded, Output};
use super::context::Context;
use super::inputs::{LogArgs, ResourceArgs};

/// Code every chat and action of a log, and count the codes
///
/// Writes events.csv (a row per event, with its code, confidence and reason), counts.csv, roster.csv and levels.csv.
/// It makes no report and no profiles: `run` does. Five million events take under 2 GB of memory.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  collabscope annotate exports/ --out results
  collabscope annotate chats.xlsx --team-column Group --text-column Message --coder ours.coder --out results")]
pub struct Args {
    /// Folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// A coder made by `train` [default: the starter coder]
    #[arg(long, value_name = "FILE")]
    coder: Option<PathBuf>,
    #[command(flatten)]
    log: LogArgs,
    #[command(flatten)]
    resources: ResourceArgs,
}

pub fn run(args: &Args, context: &mut Context) -> Result<String> {
    let folder = context.folder(&args.out, "annotate")?;
    let mut aside = context.fork();
    let (log, coder) = rayon::join(
        || args.log.read(context, Some(&args.out), Vec::new()),
        || args.resources.coder(args.coder.as_deref(), &mut aside),
    );
    context.rejoin(aside);
    let coded = Coded::apply(log?, coder?, args.coder.as_deref(), &args.resources.resources(context)?)?;
    let mut output = Output::default();
    coded.add_coding(&mut output, View::Final, false, context);
    // The process is about to end, and freeing every chat one by one would only delay that.
    std::mem::forget(coded);
    Ok(output.summary + &context.commit(&folder, output.parts)?)
}
