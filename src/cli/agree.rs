//! `collabscope agree`.

use std::path::PathBuf;

use collabscope::Result;
use collabscope::stats::{Ratings, RatingsAgreement};
use collabscope::table::Table;

use super::context::Context;

/// Measure how well two or more columns of labels agree
///
/// Writes agreement.json and tables of accuracy, Cohen's kappa, Gwet's AC1, the Bowker and Stuart-Maxwell tests,
/// the confusion matrix and figures per code. Three or more columns add Fleiss' kappa and Krippendorff's alpha.
/// Blanks are counted and left out. With a team column, intervals come from resampling whole teams.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  collabscope agree ratings.csv --columns rater1,rater2,rater3 --out results
  collabscope agree ana.xlsx ben.xlsx --join-on team,row --columns code --out results")]
pub struct Args {
    /// A table with a column per rater, or a table for each rater
    #[arg(required = true, value_name = "TABLE")]
    tables: Vec<PathBuf>,
    /// The columns of labels; the first is the reference. With several tables, one name each or one for all
    #[arg(long, required = true, value_delimiter = ',', value_name = "A,B")]
    columns: Vec<String>,
    /// The columns on which the rows of several tables are matched
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    join_on: Vec<String>,
    /// Ignore the team column, and treat the rows as independent
    #[arg(long)]
    no_teams: bool,
    /// Folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn run(args: &Args, context: &mut Context) -> Result<String> {
    let folder = context.folder(&args.out, "agree")?;
    let trimmed = |names: &[String]| names.iter().map(|name| name.trim().to_owned()).collect::<Vec<String>>();
    let (columns, keys) = (trimmed(&args.columns), trimmed(&args.join_on));
    let known: Vec<&str> = columns.iter().chain(&keys).map(String::as_str).collect();
    let tables = args.tables.iter().map(|path| context.table(path, &known)).collect::<Result<Vec<Table>>>()?;
    let team = (!args.no_teams).then_some("team");
    let ratings = match &tables[..] {
        [table] if keys.is_empty() => Ratings::from_table(table, &columns, team)?,
        _ => Ratings::join(&tables, &columns, &keys, team)?,
    };
    let agreement = RatingsAgreement::new(&ratings, context.seed)?;
    Ok(format!("{agreement}{}", context.commit(&folder, vec![agreement.to_part()])?))
}
