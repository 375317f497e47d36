//! What all commands share: the global options, reading inputs, progress bars and writing the result folder.

use std::io::Write;
use std::path::{Path, PathBuf};

use collabscope::error::Place;
use collabscope::folder::{Folder, Input, Part, Provenance, write_atomically};
use collabscope::player::Player;
use collabscope::profile::Outcomes;
use collabscope::pseudonym::Pseudonyms;
use collabscope::table::{DateOrder, Decimal, ReadOptions, Source, Table, sha256};
use collabscope::{Error, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

#[derive(clap::Args)]
#[command(next_help_heading = "Options of every command")]
pub struct GlobalArgs {
    /// Seed of every random choice
    #[arg(long, global = true, default_value_t = 1, value_name = "N")]
    seed: u64,
    /// Threads to use; results do not depend on it [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Replace student ids with pseudonyms and leave out all chat text, for results to be shared
    #[arg(long, global = true, alias = "anonymize")]
    anonymise: bool,
    /// The secret key of the pseudonyms; made if missing [default: collabscope/pseudonyms.key in your settings folder]
    #[arg(long, global = true, value_name = "FILE", requires = "anonymise")]
    key: Option<PathBuf>,
    /// The order of day and month in dates such as 01/02/2024, where a file does not show it
    #[arg(long, global = true, value_name = "ORDER")]
    date_order: Option<DateOrder>,
    /// The decimal mark in numbers such as 1,234, where a file does not show it
    #[arg(long, global = true, value_name = "MARK")]
    decimal: Option<Decimal>,
    /// The sheet to read from a workbook in which several could be meant
    #[arg(long, global = true, value_name = "NAME")]
    sheet: Option<String>,
}

/// The state of one command. Every input is read through it, so that its hash is recorded and it is never overwritten.
pub struct Context {
    pub seed: u64,
    pub read_options: ReadOptions,
    inputs: Vec<Input>,
    key_path: Option<PathBuf>,
}

/// Tells the user something on standard error.
pub fn note(message: &str) {
    let _ = writeln!(std::io::stderr(), "{message}");
}

/// A bar of `steps` steps, or a spinner if their number is unknown.
pub fn bar(steps: Option<u64>, task: &str) -> ProgressBar {
    let template = if steps.is_some() { "{msg} {wide_bar} {percent:>3}% ({eta} left)" } else { "{msg} {spinner}" };
    let bar = ProgressBar::new(steps.unwrap_or_default())
        .with_style(ProgressStyle::with_template(template).expect("a valid template"));
    if steps.is_none() {
        bar.enable_steady_tick(std::time::Duration::from_millis(120));
    }
    bar.with_message(task.to_owned()).with_finish(ProgressFinish::AndClear)
}

impl Context {
    pub fn new(args: GlobalArgs) -> Result<Self> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(args.threads.map_or(0, usize::from));
        pool.build_global()
            .map_err(|cause| Error::data(format!("cannot start threads: {cause}"), "Try --threads 1."))?;
        let default_key = || Some(dirs::config_dir()?.join("collabscope").join("pseudonyms.key"));
        let no_home = || Error::Usage("--anonymise needs --key FILE on this computer".into());
        let key_path = args.anonymise.then(|| args.key.or_else(default_key).ok_or_else(no_home)).transpose()?;
        let read_options =
            ReadOptions { date_order: args.date_order, decimal: args.decimal, sheet: args.sheet, pseudonyms: None };
        Ok(Self { seed: args.seed, read_options, inputs: Vec::new(), key_path })
    }

    /// Whether results must hold no student id and no chat text.
    pub fn is_anonymous(&self) -> bool {
        self.key_path.is_some()
    }

    /// Opens the result folder. Commands do this first, so that a refusal comes before any long work.
    pub fn folder(&mut self, dir: &Path, command: &str) -> Result<Folder> {
        let folder = Folder::open(dir, command)?;
        if let Some(key) = &self.key_path {
            if resolved(key).starts_with(resolved(dir)) {
                return Err(Error::Usage(
                    "the --key file must be outside the --out folder, which is for sharing".into(),
                ));
            }
            self.read_options.pseudonyms = Some(pseudonyms(key)?);
        }
        Ok(folder)
    }

    /// A context in which another thread can read inputs, to be given back to [`Context::rejoin`].
    pub fn fork(&self) -> Self {
        Self {
            seed: self.seed,
            read_options: self.read_options.clone(),
            inputs: Vec::new(),
            key_path: self.key_path.clone(),
        }
    }

    pub fn rejoin(&mut self, fork: Self) {
        self.inputs.extend(fork.inputs);
    }

    /// Reads any input file.
    pub fn source(&mut self, path: &Path) -> Result<Source> {
        let source = Source::from_path(path)?;
        self.inputs.push(Input { path: path.to_owned(), sha256: sha256(&source.bytes) });
        Ok(source)
    }

    /// Reads an input table. `known` lists headers that it may have.
    pub fn table(&mut self, path: &Path, known: &[&str]) -> Result<Table> {
        Table::from_source(self.source(path)?, known, &self.read_options)
    }

    /// Reads the outcomes of `players`, if a file is named.
    pub fn outcomes(&mut self, path: Option<&Path>, players: &[Player]) -> Result<Outcomes> {
        path.map_or(Ok(Outcomes::default()), |path| {
            Outcomes::from_table(&self.table(path, Outcomes::HEADERS)?, players)
        })
    }

    /// A progress bar of `steps` steps, shown only on a terminal and cleared when dropped.
    pub fn progress(&self, steps: u64, task: &str) -> ProgressBar {
        bar(Some(steps), task)
    }

    /// Prints the parts' warnings, writes them with the report, and returns a last line for the summary.
    pub fn commit(&self, folder: &Folder, parts: Vec<Part>) -> Result<String> {
        for warning in parts.iter().flat_map(Part::warnings) {
            note(&format!("warning: {warning}"));
        }
        let provenance = Provenance { seed: self.seed, anonymised: self.is_anonymous(), inputs: self.inputs.clone() };
        folder.commit(parts, &provenance, collabscope::report::draw)?;
        let report = folder.dir().join("report.html");
        let start = if report.exists() { format!(": start with {}", report.display()) } else { String::new() };
        Ok(format!("Results are in {}{start}", folder.dir().display()))
    }
}

/// A path with its links followed as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real = path.ancestors().find_map(|start| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?)));
    real.unwrap_or(path)
}

fn pseudonyms(key: &Path) -> Result<Pseudonyms> {
    if !key.exists() {
        write_atomically(key, Pseudonyms::new_key().as_bytes(), true)?;
        note(&format!("Made the key {}. Keep it to get the same pseudonyms again, and never share it.", key.display()));
    }
    Pseudonyms::from_key(&Source::from_path(key)?.into_text()?).ok_or_else(|| {
        Place::file(key.display()).error("this is not a pseudonym key", "Name the key made earlier, or a new file.")
    })
}
