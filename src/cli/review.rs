//! `collabscope review`.

use std::path::{Path, PathBuf};

use collabscope::folder::write_atomically;
use collabscope::log::CODE_SHEET_HEADERS;
use collabscope::review::{Review, Sample};
use collabscope::{Error, Result};

use super::context::Context;
use super::inputs::{REVIEW_FOLDER, files_in, read_codebook};

/// Make Excel sheets of chats for a human to code: the doubtful ones, and a blind random sample
///
/// Writes review/doubtful-1.xlsx and review/blind-1.xlsx in the result folder, or the next free number: no sheet is
/// ever replaced. Fill in human_code and save. `run`, `annotate` and `evaluate` then read the sheets of their --out
/// folder by themselves, and --codes takes them from anywhere. All your codes override the automated ones, but only
/// the blind ones count towards kappa.
#[derive(clap::Args)]
#[command(after_help = "Example, one round of the loop:
  collabscope run exports/ --out results
  collabscope review results --doubtful 300 --blind 200
  (fill in the sheets in results/review)
  collabscope run exports/ --out results
  collabscope train exports/ --codes results/review --with-starter --out ours.coder")]
pub struct Args {
    /// A result folder of `run` or `annotate`, or its events.csv
    results: PathBuf,
    /// How many of the least confident chats to draw
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(..=100_000))]
    doubtful: u32,
    /// How many chats to draw at random, with the automated code hidden
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(..=100_000))]
    blind: u32,
    /// Folder for the sheets [default: review, in the result folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(args: &Args, context: &mut Context) -> Result<String> {
    if context.is_anonymous() {
        return Err(Error::Usage("review sheets show the chats, so they cannot be made with --anonymise".into()));
    }
    let events = if args.results.is_dir() { args.results.join("events.csv") } else { args.results.clone() };
    let mut review = Review::from_events(&context.table(&events, Review::HEADERS)?)?;
    let codebook = read_codebook(&events.with_file_name("codebook.toml"), context)?;
    let own = events.with_file_name(REVIEW_FOLDER);
    let is_results = |out: &&PathBuf| collabscope::folder::is_result_folder(out);
    let dir = args
        .out
        .as_ref()
        .filter(is_results)
        .map(|out| out.join(REVIEW_FOLDER))
        .or(args.out.clone())
        .unwrap_or(own.clone());
    for earlier in if dir.is_dir() { files_in(&dir)? } else { Vec::new() } {
        if earlier.extension().is_some_and(|ending| ending == "xlsx") {
            review.note_earlier(&context.table(&earlier, CODE_SHEET_HEADERS)?)?;
        }
    }
    let mut summary = String::new();
    // The blind sample comes first, so that it is drawn from all chats.
    for (sample, size) in [(Sample::Blind, args.blind), (Sample::Doubtful, args.doubtful)] {
        let drawn = review.draw(sample, size as usize, context.seed);
        if !drawn.is_empty() {
            let path = free_name(&dir, sample);
            write_atomically(&path, &review.workbook(sample, &drawn, &codebook)?, false)?;
            summary += &format!("Wrote {} chats to {}.\n", drawn.len(), path.display());
        }
    }
    if summary.is_empty() {
        return Ok("There is nothing to review: every chat has a human code or is in an earlier sheet.".into());
    }
    let option = if dir == own { String::new() } else { format!(" with --codes {}", dir.display()) };
    Ok(format!("{summary}The sheets hold students' chats. Fill in human_code, save, and repeat your run{option}."))
}

fn free_name(dir: &Path, sample: Sample) -> PathBuf {
    let numbered = (1..).map(|number: u32| dir.join(format!("{}-{number}.xlsx", sample.name())));
    numbered.into_iter().find(|path| path.symlink_metadata().is_err()).expect("a free number")
}
