//! `collabscope cdm fit`.

use std::path::PathBuf;

use collabscope::Result;
use collabscope::cdm::{Fit, FitReport, Model, Problem, Responses, TeamCovariates, Teamwork};
use collabscope::folder::Part;

use super::options::{ChangeArgs, DataArgs, SamplerArgs, progress};
use crate::cli::context::Context;

const AFTER_HELP: &str = "\
Models:
                        disjunctive  additive  conjunctive
  separate answers          M1          M2         M3
  unified answers           M4          M5         M6
  separate, covariates      M7          M8         M9
  unified, covariates       M10         M11        M12

  M8a fixes tau at 1, M8b has no team cognition, M8-1 takes only the individual items and M8-2 only the
  teamwork items. LLM, DINA and LCDM need no teams. Team-Rasch has one ability in place of attributes.

Example:
  collabscope cdm fit --responses responses.csv --q q.csv --covariates covariates.csv --model M8 --out results";

/// Fit one model, and diagnose its items, players and teams
///
/// Writes posterior.csv and readable tables named cdm-*.csv. Time grows in step with teams, items and iterations.
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    data: DataArgs,
    /// The model [default: the additive one that suits the data: M2, M5, M8 or M11; without teamwork, LLM]
    #[arg(long)]
    model: Option<Model>,
    /// Folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Also write draws.csv, with every kept draw of every continuous parameter
    #[arg(long)]
    draws: bool,
    #[command(flatten)]
    changes: ChangeArgs,
    #[command(flatten)]
    sampler: SamplerArgs,
}

pub fn run(args: &Args, context: &mut Context) -> Result<String> {
    args.sampler.settings(context)?;
    let folder = context.folder(&args.out, "cdm fit")?;
    let (responses, covariates) = args.data.read(context)?;
    let (model, warning) = choose_model(args.model.as_ref(), &responses, covariates.as_ref());
    let model = args.changes.apply(model)?;
    let (mut part, summary) = fit(&model, &responses, covariates.as_ref(), &args.sampler, args.draws, context)?;
    if let Some(warning) = warning {
        part.warn(warning);
    } else if covariates.is_some() && model.teamwork != Teamwork::Explained {
        part.warn(format!("{model} has no covariates, so --covariates was not used. M7 to M12 have them."));
    }
    Ok(summary + &context.commit(&folder, vec![part])?)
}

/// The model that the user `named`, or else the default, with a warning if that must do without the covariates.
pub fn choose_model(
    named: Option<&Model>,
    responses: &Responses,
    covariates: Option<&TeamCovariates>,
) -> (Model, Option<String>) {
    let can_explain = covariates.is_some_and(|covariates| covariates.are_wanted(responses.teams()));
    let model = named.cloned().unwrap_or_else(|| Model::default_for(responses, can_explain));
    let warning = (named.is_none() && covariates.is_some() && responses.has_teamwork() && !can_explain)
        .then(|| format!("No covariate differs between the teams, so the model is {model}, which has none."));
    (model, warning)
}

/// Fits a model behind a progress bar. Returns the part named `cdm` and the lines to print.
pub fn fit(
    model: &Model,
    responses: &Responses,
    covariates: Option<&TeamCovariates>,
    sampler: &SamplerArgs,
    with_draws: bool,
    context: &Context,
) -> Result<(Part, String)> {
    let (sampling, priors) = sampler.settings(context)?;
    let problem = Problem::new(model, responses, covariates, &priors)?;
    let report = FitReport::new(Fit::new(problem, &sampling, &progress(context, &format!("Fitting {model}")))?);
    Ok((report.part(with_draws), report.summary()))
}
