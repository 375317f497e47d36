//! Team cognitive diagnostic models: who has mastered what, and how well each team works together.
//!
//! [`Responses`] to the items of a [`QMatrix`], a [`Model`], [`Priors`] and perhaps [`TeamCovariates`] make a
//! [`Problem`]. A [`Fit`] samples its posterior, and a [`FitReport`] diagnoses and checks the fit.
//! A [`Comparison`] ranks several models, a [`Simulation`] draws data from one, and a [`Study`] does so many times.
//!
//! ```
//! use collabscope::cdm::{Design, Fit, FitReport, Model, Priors, Problem, Sampling, Simulation};
//!
//! let model: Model = "M8".parse()?;
//! let data = Simulation::new(&Design { teams: 40, ..Design::new(model.clone()) }, 1)?;
//! let problem = Problem::new(&model, &data.responses, data.covariates.as_ref(), &Priors::default())?;
//! let sampling = Sampling { iterations: Some(400), ..Sampling::default() };
//! let report = FitReport::new(Fit::new(problem, &sampling, &|_progress| ())?);
//! for (team, diagnosis) in data.responses.teams().iter().zip(&report.diagnosis.teams) {
//!     println!("{}: {}", team.id, diagnosis.verdict().name());
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod checks;
mod compare;
mod convergence;
mod covariates;
mod diagnosis;
mod draws;
mod fit;
mod lanes;
mod model;
mod numeric;
mod priors;
mod problem;
mod qmatrix;
mod read;
mod responses;
mod sampler;
mod simulate;
mod study;
mod write;

pub use checks::{Check, Coverage, Identifiability, PredictiveChecks};
pub use compare::{
    Assessment, Comparison, ComparisonOptions, Criterion, Integration, Likelihood, PARETO_K_LIMIT, Prediction, Scores,
    Total,
};
pub use convergence::{Estimate, Summariser, Summary};
pub use covariates::{CIRCULAR_COVARIATES, MAX_COVARIATES, TeamCovariates, default_covariates};
pub use diagnosis::{
    AttributeDiagnosis, Correlation, Diagnosis, Finding, ItemDiagnosis, PlayerDiagnosis, Significance, TauStatus,
    TeamDiagnosis, Tetrachoric, Verdict,
};
pub use fit::{Convergence, ESS_LIMIT, Fit, MAX_DRAW_BYTES, Progress, RHAT_LIMIT, Sampling};
pub use model::{Base, Mechanism, Mode, Model, Teamwork};
pub use priors::Priors;
pub use problem::{MAX_LCDM_NEEDS, Problem};
pub use qmatrix::{Item, Kind, MAX_ATTRIBUTES, MAX_ITEMS, Pattern, QMatrix};
pub use read::{COVARIATE_HEADERS, FromLog, Q_HEADERS, RESPONSE_HEADERS, read_covariates, read_q, read_responses};
pub use responses::{Answer, MAX_ANSWERS, MAX_PLAYERS, MAX_TEAM_SIZE, Responses, Team};
pub use simulate::{Design, Simulation};
pub use study::{Average, Checkpoints, Condition, Job, MAX_DATA_SETS, Outcome, Plan, Study, averages};
pub use write::FitReport;
