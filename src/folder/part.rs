//! A group of result files that are made, and replaced, together.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Map, Value};

use crate::table::Sheet;

pub(super) type Contents = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()> + Send>;

/// The results of one stage, not yet written: its files, and what `summary.json` says about it.
pub struct Part {
    pub(super) name: String,
    pub(super) files: Vec<(String, Contents)>,
    pub(super) sources: Vec<String>,
    pub(super) settings: Map<String, Value>,
    pub(super) facts: Map<String, Value>,
    pub(super) warnings: Vec<String>,
}

fn to_value(value: impl Serialize) -> Value {
    serde_json::to_value(value).expect("results are maps with string keys")
}

impl Part {
    /// An empty part. It replaces any part of the same name in a folder.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            files: Vec::new(),
            sources: Vec::new(),
            settings: Map::new(),
            facts: Map::new(),
            warnings: Vec::new(),
        }
    }

    /// Adds a CSV file.
    pub fn sheet(&mut self, file: &str, sheet: Sheet) -> &mut Self {
        self.bytes(file, sheet.into_bytes())
    }

    /// Adds a JSON file.
    pub fn json(&mut self, file: &str, value: impl Serialize) -> &mut Self {
        self.bytes(file, format!("{:#}\n", to_value(value)).into_bytes())
    }

    /// Adds any file. Its name may begin with a subfolder, as in `figures/shares.svg`.
    pub fn bytes(&mut self, file: &str, bytes: Vec<u8>) -> &mut Self {
        self.stream(file, move |out| out.write_all(&bytes))
    }

    /// Adds a file too large to hold in memory, which `write` produces when the part is committed.
    pub fn stream(
        &mut self,
        file: &str,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()> + Send + 'static,
    ) -> &mut Self {
        self.files.push((file.to_owned(), Box::new(write)));
        self
    }

    /// Records a choice that shaped the results, under `parts.<name>.settings` in `summary.json`.
    pub fn setting(&mut self, key: &str, value: impl Serialize) -> &mut Self {
        self.settings.insert(key.to_owned(), to_value(value));
        self
    }

    /// Records a finding, under `parts.<name>.facts` in `summary.json`.
    pub fn fact(&mut self, key: &str, value: impl Serialize) -> &mut Self {
        self.facts.insert(key.to_owned(), to_value(value));
        self
    }

    /// Records a warning, as a full sentence. Commands also print it.
    pub fn warn(&mut self, warning: impl Into<String>) -> &mut Self {
        self.warnings.push(warning.into());
        self
    }

    /// Says that this part is stale once the part `source` is replaced. That is found without help
    /// when a file of `source` was an input.
    pub fn computed_from(&mut self, source: &str) -> &mut Self {
        self.sources.push(source.to_owned());
        self
    }

    /// The warnings so far.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
