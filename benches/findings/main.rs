//! Measures the corrected findings against those of corpora that people coded in full.
//!
//! `cargo bench --bench findings -- CORPORA CACHE [FIRST..END] [shares groups coefficient ...]`
//!
//! CORPORA holds `delidata.csv` and `casino.csv`, or any logs that the arguments name without
//! `.csv`. Each draw keeps the human codes of 400 chats or of 15 teams, and trains a coder on them.
//! That is slow, so its probabilities are kept in CACHE: empty that folder when the coder changes.
//! The draws are 0..100 unless told.

mod coefficient;
mod corpus;
mod groups;
mod profiles;
mod shares;

use std::ops::Range;
use std::path::Path;

use collabscope::coding::Coding;
use collabscope::stats::mean;

use corpus::{Corpus, Design};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A figure that is gathered draw by draw.
trait Measure {
    fn add(&mut self, corpus: &Corpus, draw: &Coding, seed: u64) -> Result<()>;
    fn report(&self, corpus: &Corpus) -> String;
}

/// The mean of some values, or NaN.
fn average(values: &[f64]) -> f64 {
    mean(values).value().unwrap_or(f64::NAN)
}

fn measures(wanted: &[String], design: Design) -> Vec<Box<dyn Measure>> {
    let all: [(&str, Box<dyn Measure>); _] = [
        ("shares", Box::new(shares::Shares::new(design))),
        ("groups", Box::new(groups::FalsePositives::default())),
        ("coefficient", Box::new(coefficient::Coefficients::default())),
        ("profiles", Box::new(profiles::Profiles::default())),
    ];
    let names: Vec<&str> = all.iter().map(|(name, _)| *name).collect();
    let takes_all = !wanted.iter().any(|name| names.contains(&name.as_str()));
    let chosen =
        all.into_iter().filter(|(name, _)| takes_all || wanted.contains(&name.to_string()));
    chosen.map(|(_, measure)| measure).collect()
}

fn parse_range(text: &str) -> Option<Range<u64>> {
    let (first, end) = text.split_once("..")?;
    Some(first.parse().ok()?..end.parse().ok()?)
}

/// Those that the arguments name or, if they name neither, both.
fn designs(arguments: &[String]) -> Vec<Design> {
    let both = vec![Design::Chats, Design::Teams];
    let mut chosen = both.clone();
    chosen.retain(|design| arguments.iter().any(|argument| argument == design.name()));
    if chosen.is_empty() { both } else { chosen }
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    let [corpora, cache, rest @ ..] = &arguments[..] else {
        eprintln!("Give the folder of the corpora, and one for the coder's probabilities.");
        return Ok(());
    };
    let seeds = rest.iter().find_map(|argument| parse_range(argument)).unwrap_or(0..100);
    std::fs::create_dir_all(cache)?;
    let path_of = |name: &str| Path::new(corpora).join(format!("{name}.csv"));
    let mut names: Vec<&str> = rest.iter().map(String::as_str).collect();
    names.retain(|name| path_of(name).exists());
    if names.is_empty() {
        names = vec!["delidata", "casino"];
    }
    for name in names {
        let corpus = Corpus::read(&path_of(name), name)?;
        for design in designs(rest) {
            let mut measures = measures(rest, design);
            corpus.for_each_draw(design, seeds.clone(), Path::new(cache), |draw, seed| {
                measures.iter_mut().try_for_each(|measure| measure.add(&corpus, draw, seed))
            })?;
            println!("{name}, drawing {}, draws {seeds:?}", design.name());
            measures.iter().for_each(|measure| print!("{}", measure.report(&corpus)));
        }
    }
    Ok(())
}
