//! `collabscope profile`.

use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use collabscope::Result;
use collabscope::counts::Counts;
use collabscope::error::Place;
use collabscope::profile::{
    ClusterRule, MAX_CLUSTERS, Method, NoProfiles, Options, Outcomes, Reference, Uncertainty, profile,
};

use super::context::Context;

/// Group players into profiles by their counts of each code
///
/// Writes profiles.csv, each profile's means and stability, the dendrogram, and profile-reference.json, to which
/// later players can be assigned. With outcomes, or a levels.csv beside the counts, it writes validation.csv.
/// From 6 to 99 players of the CPS scheme take the nearest published profile unless --clusters is given.
/// Ward's method takes up to 15,000 players, in 0.9 GB; k-means has no limit.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  collabscope profile counts.csv --outcomes pretest.csv --out results
  collabscope profile new-class.csv --reference results/profile-reference.json --out new-results")]
pub struct Args {
    /// A table of team, player and a column per code
    counts: PathBuf,
    /// Folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// How to cluster the z-scores
    #[arg(long, value_enum, default_value_t, conflicts_with = "reference")]
    method: Method,
    /// A table of team or player or both, and numbers on which the profiles should differ
    #[arg(long, value_name = "FILE")]
    outcomes: Option<PathBuf>,
    #[command(flatten)]
    profiles: ProfileArgs,
}

// The options of every command that makes profiles. A doc comment here would become those commands' help.
#[derive(clap::Args)]
pub struct ProfileArgs {
    /// The number of profiles [default: see --cluster-rule]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(2..=MAX_CLUSTERS as u64))]
    clusters: Option<usize>,
    /// How to choose that number [default: four for the CPS codes, min-size for others]
    #[arg(long, value_name = "RULE", conflicts_with = "clusters")]
    cluster_rule: Option<ClusterRule>,
    /// Assign the players to the profiles in an earlier profile-reference.json, in place of clustering
    #[arg(long, value_name = "FILE", conflicts_with_all = ["clusters", "cluster_rule"])]
    reference: Option<PathBuf>,
    /// With --reference, standardise within this group, as when its task was shorter or longer
    #[arg(long, requires = "reference")]
    own_scale: bool,
    /// Bootstrap resamples behind the profiles' stability and the players' probabilities
    #[arg(long, value_name = "N", default_value_t = Options::default().resamples)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(10..=5000))]
    resamples: usize,
}

impl ProfileArgs {
    /// The options for Ward's method, with any reference file read.
    pub fn options(&self, context: &mut Context) -> Result<Options> {
        let read =
            |path: &PathBuf| Reference::from_json(&path.display().to_string(), &context.source(path)?.into_text()?);
        Ok(Options {
            reference: self.reference.as_ref().map(read).transpose()?,
            method: Method::Ward,
            clusters: self.clusters,
            rule: self.cluster_rule,
            own_scale: self.own_scale,
            resamples: self.resamples,
            seed: context.seed,
        })
    }
}

pub fn run(args: &Args, context: &mut Context) -> Result<String> {
    let folder = context.folder(&args.out, "profile")?;
    let counts = Counts::from_table(&context.table(&args.counts, Counts::HEADERS)?)?;
    let options = Options { method: args.method, ..args.profiles.options(context)? };
    let mut outcomes = context.outcomes(args.outcomes.as_deref(), &counts.players)?;
    let levels = args.counts.with_file_name("levels.csv");
    if levels.is_file() && args.outcomes.as_ref() != Some(&levels) {
        outcomes.add_levels_table(&context.table(&levels, Outcomes::LEVEL_HEADERS)?, &counts.players)?;
    }
    let results = profile(&counts, Uncertainty::default(), &outcomes, &options)?;
    // Too few players is a finding. A limit or a failed fit is a refusal, and leaves earlier results alone.
    if let Some(why @ (NoProfiles::TooManyForWard(_) | NoProfiles::MethodFailed(_))) = results.no_profiles {
        return Err(Place::file(args.counts.display()).error(why.to_string(), why.remedy()));
    }
    Ok(results.summary + &context.commit(&folder, vec![results.part])?)
}
