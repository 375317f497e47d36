//! `collabscope cdm simulate`.

use std::path::PathBuf;

use collabscope::Result;
use collabscope::cdm::{self, Design, Model, QMatrix, Simulation};

use super::options::ChangeArgs;
use crate::cli::context::Context;

/// Simulate answers from a model, as in section 3.1.1 of the paper
///
/// Writes responses.csv, q.csv and, for M7 to M12, covariates.csv, which `cdm fit` reads, and cdm-truth.csv.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  collabscope cdm simulate --model M8 --teams 126 --team-size 3 --out simulated")]
pub struct Args {
    /// The model, named as for `cdm fit`
    #[arg(long, default_value = "M8")]
    model: Model,
    /// Folder for the data
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The number of teams
    #[arg(long, value_name = "N", default_value_t = 100)]
    teams: usize,
    /// Members per team; several sizes are taken in turn
    #[arg(long, value_name = "N,N", value_delimiter = ',', default_value = "2", alias = "size")]
    team_size: Vec<usize>,
    /// Items of each kind, individual and teamwork
    #[arg(long, value_name = "N", default_value_t = 15)]
    items: usize,
    /// The number of attributes
    #[arg(long, value_name = "N", default_value_t = 5)]
    attributes: usize,
    /// Your own Q-matrix, in place of --items and --attributes
    #[arg(long, value_name = "FILE", conflicts_with_all = ["items", "attributes"])]
    q: Option<PathBuf>,
    /// The true coefficient of each covariate, for M7 to M12
    #[arg(long, value_name = "A,B", value_delimiter = ',', default_value = "0.5,0.5,0.5", allow_hyphen_values = true)]
    coefficients: Vec<f64>,
    /// The chance that an answer is missing
    #[arg(long, value_name = "SHARE", default_value_t = 0.0)]
    missing: f64,
    #[command(flatten)]
    changes: ChangeArgs,
}

pub fn run(args: &Args, context: &mut Context) -> Result<String> {
    let model = args.changes.apply(args.model.clone())?;
    let folder = context.folder(&args.out, "cdm simulate")?;
    let q = match &args.q {
        Some(path) => cdm::read_q(&context.table(path, cdm::Q_HEADERS)?)?,
        None => QMatrix::balanced(args.attributes, args.items)?,
    };
    let (team_sizes, coefficients) = (args.team_size.clone(), args.coefficients.clone());
    let design = Design { model, q, teams: args.teams, team_sizes, coefficients, missing: args.missing };
    let simulation = Simulation::new(&design, context.seed)?;
    let mut part = simulation.part();
    part.setting("team_size", &args.team_size)
        .setting("coefficients", &args.coefficients)
        .setting("missing", args.missing);
    let (players, items) = (simulation.responses.players().len(), design.q.items().len());
    let summary =
        format!("Simulated {players} players in {} teams on {items} items, from {}\n", args.teams, design.model);
    Ok(summary + &context.commit(&folder, vec![part])?)
}
