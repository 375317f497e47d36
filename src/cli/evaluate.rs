//! `collabscope evaluate`.

use std::path::PathBuf;

use collabscope::Result;
use collabscope::coder::{Folds, Method};
use collabscope::coding::View;

use super::coded::{Coded, Output};
use super::context::Context;
use super::inputs::{LogArgs, TrainArgs};
use super::profile::ProfileArgs;

/// Measure by cross-validation how far a coder trained on your codes agrees with them
///
/// Each fold repeats all of `train`, the choice of method included, without its own teams' codes. Writes
/// agreement.json, events.csv with the out-of-fold codes, the comparison of human and automated profiles, and a report.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  collabscope evaluate coded.csv --out evaluation
  collabscope evaluate exports/ --codes our-codes.xlsx --method knn --leave-one-out --out as-published")]
pub struct Args {
    /// Folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Folds of whole teams
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u16).range(2..=100))]
    folds: u16,
    /// Leave out one chat at a time, as the annotation paper does; implies --method knn
    #[arg(long, conflicts_with_all = ["folds", "curve", "encoder"])]
    leave_one_out: bool,
    /// Also write learning-curve.csv: kappa after coding 100, 300, 1,000 ... chats
    #[arg(long)]
    curve: bool,
    /// A table of team or player or both, and numbers on which the profiles should differ
    #[arg(long, value_name = "FILE")]
    outcomes: Option<PathBuf>,
    #[command(flatten)]
    profiles: ProfileArgs,
    #[command(flatten)]
    log: LogArgs,
    #[command(flatten)]
    training: TrainArgs,
}

pub fn run(args: &Args, context: &mut Context) -> Result<String> {
    let folder = context.folder(&args.out, "evaluate")?;
    let log = args.log.read(context, Some(&args.out), Vec::new())?;
    let outcomes = context.outcomes(args.outcomes.as_deref(), &log.players)?;
    let (mut options, profile_options) = (args.training.options(context)?, args.profiles.options(context)?);
    let folds = if args.leave_one_out { Folds::LeaveOneOut } else { Folds::Teams(args.folds.into()) };
    options.method = options.method.or(args.leave_one_out.then_some(Method::Knn));
    let codebook = args.training.codebook(&log, context)?;
    let coded = Coded::cross_validate(log, codebook, &options, folds, args.curve)?;

    let mut output = Output::default();
    coded.add_coding(&mut output, View::Automated, true, context);
    coded.add_evaluation(&mut output, &coded.with_levels(outcomes), &profile_options)?;
    Ok(output.summary + &context.commit(&folder, output.parts)?)
}
