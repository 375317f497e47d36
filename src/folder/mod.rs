//! A result folder that several commands share, and in which nothing is lost.
//!
//! A rerun replaces its own parts and clears those computed from them. It never touches a file
//! that the user edited, that is one of its inputs, or that the manifest does not list.

mod atomic;
mod bundle;
mod manifest;
mod snapshot;
mod staging;

use std::fs::File;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub(crate) use atomic::{file_sha256, write_atomically};
pub use bundle::Files;
pub(crate) use bundle::{Bundle, read};
pub use manifest::{InputFile, Provenance};
pub use snapshot::{Location, Snapshot};

use crate::error::{Error, Place, Result};
use crate::job::checkpoint;
use crate::output::Part;
use manifest::{Entry, Manifest};
use staging::Staging;

/// Windows cannot lock a folder, so commands lock this file in it.
const LOCK: &str = ".collabscope-lock";

/// A result folder, as one command sees it.
#[derive(Debug)]
pub struct Folder {
    dir: PathBuf,
    command: String,
}

/// Whether `dir` is a result folder.
pub fn is_result_folder(dir: &Path) -> bool {
    Manifest::read(dir).is_ok_and(|manifest| !manifest.parts.is_empty())
}

/// Refuses to put results that are not anonymised at `path`, if that is in an anonymised folder.
pub(crate) fn check_stays_anonymous(path: &Path, is_anonymous: bool) -> Result<()> {
    let is_for_sharing = |dir: &&Path| {
        let parts = Manifest::read(dir).map(|manifest| manifest.parts).unwrap_or_default();
        !parts.is_empty() && parts.iter().all(|entry| entry.anonymised)
    };
    let path = resolved(path);
    match path.ancestors().find(is_for_sharing) {
        Some(dir) if !is_anonymous => Err(Place::file(dir.display()).error(
            "this folder is anonymised, and the new results would not be",
            "Add --anonymise, or choose an --out outside it.",
        )),
        _ => Ok(()),
    }
}

/// A path with its links followed as far as it exists.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real = path
        .ancestors()
        .find_map(|start| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?)));
    real.unwrap_or(path)
}

impl Folder {
    /// Checks, before any long work, that `command` may replace its earlier results in `dir`. It
    /// creates nothing.
    pub fn open(dir: &Path, command: &str) -> Result<Self> {
        let folder = Self { dir: dir.to_owned(), command: command.to_owned() };
        if !Staging::exists(dir) {
            let manifest = Manifest::read(dir)?;
            let own = manifest.parts.iter().filter(|entry| entry.command == command);
            for (name, hash) in own.flat_map(|entry| &entry.files) {
                folder.check_replaceable(name, Some(hash), &[])?;
            }
        }
        Ok(folder)
    }

    /// The folder's path.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// Writes `parts`, `summary.json`, and the files that `draw` makes from all that the folder
    /// then holds. It returns the earlier files that it cleared. On any error nothing is changed.
    pub fn commit(
        &self,
        parts: &[Part],
        provenance: &Provenance,
        draw: impl FnOnce(&Snapshot) -> Result<Part>,
    ) -> Result<Vec<String>> {
        let _lock = self.lock()?;
        let staging = Staging::begin(&self.dir)?;
        check_stays_anonymous(&self.dir, provenance.anonymised)?;
        let old = Manifest::read(&self.dir)?;
        let inputs: Vec<PathBuf> = provenance
            .inputs
            .iter()
            .filter_map(|input| input.path.as_ref()?.canonicalize().ok())
            .collect();
        let kept = self.kept(&old, parts);
        if let Some(open) = kept.iter().find(|entry| provenance.anonymised && !entry.anonymised) {
            let problem = format!("it holds results of `{}` that are not anonymised", open.command);
            return Err(Place::file(self.dir.display())
                .error(problem, "Choose a new --out folder for results to share."));
        }
        let is_kept = |name: &String| kept.iter().any(|entry| entry.files.contains_key(name));
        for (name, hash) in old.files().filter(|(name, _)| !is_kept(name)) {
            self.check_replaceable(name, Some(hash), &inputs)?;
        }
        let read_from =
            |entry: &&Entry| entry.files.keys().any(|name| self.is_among(name, &inputs));
        let sources: Vec<String> =
            kept.iter().filter(read_from).map(|entry| entry.name.clone()).collect();
        let stage = |part: &Part| -> Result<Entry> {
            let mut entry = self.stage(part, provenance, &staging, &old)?;
            entry.sources.extend(sources.iter().cloned());
            Ok(entry)
        };
        let staged = parts.iter().map(stage).collect::<Result<Vec<Entry>>>()?;

        let mut new = Manifest::new([kept.clone(), staged].concat());
        let place_of = |name: &String| {
            if is_kept(name) { self.dir.join(name) } else { staging.path.join(name) }
        };
        let files = new.files().map(|(name, _)| (name.clone(), place_of(name)));
        let results = Snapshot::on_disk(new.summary(), files);
        let mut drawn = draw(&results)?;
        drawn.json("summary.json", &results.summary);
        new.drawn = stage(&drawn)?.files;
        let cleared = old.files().map(|(name, _)| name).filter(|name| !new.lists(name));
        let cleared = cleared.filter(|name| self.dir.join(name).exists()).cloned().collect();
        checkpoint();
        staging.seal(&new)?;
        Ok(cleared)
    }

    /// Waits for any other command that is writing here, unless the drive has no locks.
    fn lock(&self) -> Result<File> {
        let locked = || {
            std::fs::create_dir_all(&self.dir)?;
            let path = self.dir.join(LOCK);
            let file = File::options().write(true).create(true).truncate(false).open(path)?;
            file.lock().or_else(atomic::unless_unsupported).map(|()| file)
        };
        locked().map_err(Error::writing(&self.dir))
    }

    /// The earlier parts that `parts` neither replace nor make stale.
    fn kept(&self, old: &Manifest, parts: &[Part]) -> Vec<Entry> {
        let mut gone: Vec<&str> = Vec::new();
        let mut kept = Vec::new();
        // A part is listed after its sources, so one pass follows every chain.
        for entry in &old.parts {
            let replaces = |part: &Part| {
                part.name == entry.name
                    || part.files.iter().any(|(name, _)| entry.files.contains_key(name))
            };
            let is_stale = entry.sources.iter().any(|source| gone.contains(&source.as_str()));
            if entry.command == self.command || is_stale || parts.iter().any(replaces) {
                gone.push(&entry.name);
            } else {
                kept.push(entry.clone());
            }
        }
        kept
    }

    fn stage(
        &self,
        part: &Part,
        provenance: &Provenance,
        staging: &Staging,
        old: &Manifest,
    ) -> Result<Entry> {
        for (name, _) in part.files.iter().filter(|(name, _)| !old.lists(name)) {
            self.check_replaceable(name, None, &[])?;
        }
        // One file is formatted while another is hashed, or waits for the disk.
        let write =
            |(name, contents): &(String, _)| Ok((name.clone(), staging.write(name, contents)?));
        let written: Vec<Result<_>> = part.files.par_iter().map(write).collect();
        let files = written.into_iter().collect::<Result<_>>()?;
        Ok(Entry::new(part, &self.command, provenance, files))
    }

    fn is_among(&self, name: &str, inputs: &[PathBuf]) -> bool {
        self.dir.join(name).canonicalize().is_ok_and(|path| inputs.contains(&path))
    }

    /// A file may be replaced only if it is absent, or is as we wrote it and not an input.
    fn check_replaceable(
        &self,
        name: &str,
        written_hash: Option<&String>,
        inputs: &[PathBuf],
    ) -> Result<()> {
        let path = self.dir.join(name);
        let problem = match written_hash {
            _ if path.symlink_metadata().is_err() => return Ok(()),
            None => "collabscope did not write this file, and will not overwrite it",
            Some(_) if self.is_among(name, inputs) => {
                "this file is an input, and the new results would replace it"
            }
            Some(hash) if file_sha256(&path)? != *hash => {
                "this file has been edited, and the new results would replace it"
            }
            Some(_) => return Ok(()),
        };
        Err(Place::file(path.display())
            .error(problem, "Move or rename it, or choose another --out folder."))
    }
}
