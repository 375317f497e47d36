//! `collabscope cdm compare`.

use std::path::PathBuf;

use collabscope::Result;
use collabscope::cdm::{Comparison, ComparisonOptions, Integration, Mode, Model, Responses, TeamCovariates, Teamwork};

use super::options::{ChangeArgs, DataArgs, SamplerArgs, progress};
use crate::cli::context::Context;

const AFTER_HELP: &str = "\
Examples:
  collabscope cdm compare --responses responses.csv --q q.csv --covariates covariates.csv --out results
  collabscope cdm compare --responses responses.csv --q q.csv --models M2,M2a,M2:dina,LLM,Team-Rasch --out results";

/// Fit several models and rank them by LOO, WAIC and DIC
///
/// The ranking is by how well a model predicts a whole team that it has not seen. Models of separate and of unified
/// answers are ranked apart. Writes cdm-comparison.csv, cdm-models.csv and cdm-pareto-k.csv.
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    data: DataArgs,
    /// The models, named as for `cdm fit` [default: all of M1 to M12 that suit the data]
    #[arg(long, value_name = "A,B", value_delimiter = ',', num_args = 1.., alias = "model")]
    models: Vec<Model>,
    /// Folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Integrate exactly over teams whose size times the number of attributes is at most this; each step up doubles the time
    #[arg(long, value_name = "N", default_value_t = Integration::default().exact_up_to)]
    exact_up_to: usize,
    /// The size of the importance sample for each larger team
    #[arg(long, value_name = "N", default_value_t = Integration::default().samples)]
    samples: usize,
    /// The posterior draws at which likelihoods are computed
    #[arg(long, value_name = "N", default_value_t = Integration::default().draws)]
    likelihood_draws: usize,
    /// Also write each model's log likelihoods by draw and team, for R's loo package
    #[arg(long)]
    draws: bool,
    #[command(flatten)]
    changes: ChangeArgs,
    #[command(flatten)]
    sampler: SamplerArgs,
}

pub fn run(args: &Args, context: &mut Context) -> Result<String> {
    let (sampling, priors) = args.sampler.settings(context)?;
    let folder = context.folder(&args.out, "cdm compare")?;
    let (responses, covariates) = args.data.read(context)?;
    let (named, notes) = if args.models.is_empty() {
        suitable(&responses, covariates.as_ref())
    } else {
        (args.models.clone(), Vec::new())
    };
    let mut models = Vec::new();
    for model in named {
        let model = args.changes.apply(model)?;
        models.extend((!models.contains(&model)).then_some(model));
    }
    let integration =
        Integration { draws: args.likelihood_draws, exact_up_to: args.exact_up_to, samples: args.samples };
    let options = ComparisonOptions { priors, sampling, integration, keeps_likelihoods: args.draws };
    let mut comparison =
        Comparison::new(&models, &responses, covariates.as_ref(), &options, &progress(context, "Comparing"))?;
    comparison.warnings.extend(notes);
    let mut part = comparison.part();
    part.setting("chains", sampling.chains)
        .setting("iterations", sampling.iterations)
        .setting("burn_in", sampling.lengths()?.0);
    part.setting("exact_up_to", args.exact_up_to)
        .setting("samples", args.samples)
        .setting("likelihood_draws", args.likelihood_draws);
    Ok(comparison.summary() + &context.commit(&folder, vec![part])?)
}

/// The models to compare when none are named, and why any of the twelve are not among them.
fn suitable(responses: &Responses, covariates: Option<&TeamCovariates>) -> (Vec<Model>, Vec<String>) {
    let (mut models, mut notes) = (Model::twelve(), Vec::new());
    if responses.is_per_team() {
        models.retain(|model| model.mode == Mode::Unified);
        notes
            .push("The teamwork answers are one per team, so the models of separate answers were left out.".to_owned());
    }
    if !covariates.is_some_and(|covariates| covariates.are_wanted(responses.teams())) {
        models.retain(|model| model.teamwork != Teamwork::Explained);
        notes.push("M7 to M12 need --covariates that differ between the teams, and were left out.".to_owned());
    }
    (models, notes)
}
