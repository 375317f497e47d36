//! An event, the row that it came from, and the strings that events share.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::codebook::Stream;
use crate::error::Place;

/// A string stored once in a [`Log`](super::Log); its `text` gives it back.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(u32);

impl Symbol {
    /// The empty string.
    pub const EMPTY: Self = Self(0);
    /// The kind of event that is something said.
    pub const CHAT: Self = Self(1);

    /// Its place among the log's strings.
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }

    /// The stream of the events of this kind.
    pub(super) fn stream(self) -> Stream {
        if self == Self::CHAT { Stream::Chat } else { Stream::Action }
    }
}

#[derive(Debug, Clone)]
pub(super) struct Symbols(IndexSet<Box<str>, FxBuildHasher>);

impl Default for Symbols {
    fn default() -> Self {
        Self(["".into(), "chat".into()].into_iter().collect())
    }
}

impl Symbols {
    pub fn add(&mut self, text: &str) -> Symbol {
        self.find(text).unwrap_or_else(|| Symbol(self.0.insert_full(text.into()).0 as u32))
    }

    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.0.get_index_of(text).map(|position| Symbol(position as u32))
    }

    pub fn get(&self, symbol: Symbol) -> &str {
        &self.0[symbol.index()]
    }
}

/// A row of an input file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Origin {
    /// The file's position in the log's `files`.
    pub file: u32,
    /// The row as a spreadsheet numbers it.
    pub row: u32,
}

impl Origin {
    /// The row's place, for a message. `files` are the log's files.
    pub(crate) fn place(self, files: &[String]) -> Place {
        Place::file(&files[self.file as usize]).row(self.row as usize)
    }
}

/// Something that a player said or did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Event {
    /// Where it was read.
    pub origin: Origin,
    /// The player's position in the log's `players`.
    pub player: u32,
    /// The level of the task.
    pub level: Symbol,
    /// In milliseconds.
    pub time: Option<i64>,
    /// `chat`, or the name of an action.
    pub kind: Symbol,
    /// The chat, or the details of an action.
    pub text: Symbol,
}

impl Event {
    /// Whether it is a chat or an action.
    pub fn stream(&self) -> Stream {
        self.kind.stream()
    }
}
