//! The word lists: those built in, and what a user adds to them.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::spelling::{Speller, correct};
use super::unicode::composed;
use crate::error::{Place, Result, quoted};

const SLANG: &str = include_str!("../../lexicons/slang.txt");
const TERMS: &str = include_str!("../../lexicons/terms.txt");
/// Sorted lines of `word size`, where a smaller SCOWL size is a commoner word.
const WORDS: &str = include_str!("../../lexicons/words.txt");
/// A misspelling is corrected only to a word of this size or commoner.
const COMMON: u8 = 35;
/// A word of this size or commoner is likelier to be meant than a player of that name.
const EVERYDAY: u8 = 20;

static COMMON_WORDS: LazyLock<Speller> =
    LazyLock::new(|| {
        let mut fields = WORDS.split_ascii_whitespace();
        let sized = std::iter::from_fn(|| fields.next().zip(fields.next()));
        Speller::new(sized.filter_map(|(word, size)| {
            Some((word, size.parse().ok().filter(|&size| size <= COMMON)?))
        }))
    });

/// A user's own entries, which go beyond or override the built-in lists.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Additions {
    pub(crate) slang: BTreeMap<String, String>,
    pub(crate) terms: BTreeSet<String>,
    pub(crate) words: BTreeSet<String>,
}

/// Each line with its number, without comments and empty lines.
pub(crate) fn entries(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..)
        .zip(text.lines().map(str::trim))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

fn as_token(text: &str) -> String {
    composed(text.trim()).to_lowercase().replace(['\'', '\u{2019}'], "")
}

impl Additions {
    /// The names of the files that [`Additions::add`] takes.
    pub const FILES: [&str; 3] = ["slang.txt", "terms.txt", "words.txt"];

    /// Adds the text of one of [`Additions::FILES`], found at `path`.
    pub fn add(&mut self, file: &str, path: &str, text: &str) -> Result<()> {
        for (number, line) in entries(text) {
            let first = as_token(line.split_whitespace().next().unwrap_or_default());
            match (
                file,
                line.split_once(['=', '\t'])
                    .map(|(slang, meaning)| (as_token(slang), as_token(meaning))),
            ) {
                ("terms.txt", _) => drop(self.terms.insert(first)),
                ("words.txt", _) if size_of(&first).is_some() => {}
                ("words.txt", _) => drop(self.words.insert(first)),
                (_, Some((slang, meaning)))
                    if !slang.is_empty() && slang.chars().all(char::is_alphanumeric) =>
                {
                    self.slang.insert(slang, meaning);
                }
                _ => {
                    let problem = format!("{} is not one word and its meaning", quoted(line));
                    return Err(Place::file(path)
                        .row(number)
                        .error(problem, "Write each entry like this: idk = i do not know"));
                }
            }
        }
        Ok(())
    }

    /// Adds all of `other`, whose slang wins.
    pub fn extend(&mut self, other: &Self) {
        self.slang.extend(other.slang.clone());
        self.terms.extend(other.terms.iter().cloned());
        self.words.extend(other.words.iter().cloned());
    }
}

/// An English word's size. A binary search in the list's own text spares every run an index.
fn size_of(word: &str) -> Option<u8> {
    let mut lines = WORDS.as_bytes();
    while !lines.is_empty() {
        let before = lines[..lines.len() / 2].iter().rposition(|&byte| byte == b'\n');
        let start = before.map_or(0, |at| at + 1);
        let line = lines[start..].split(|&byte| byte == b'\n').next().unwrap_or_default();
        let mut fields = line.split(|&byte| byte == b' ');
        match fields.next().unwrap_or_default().cmp(word.as_bytes()) {
            Ordering::Equal => return str::from_utf8(fields.next()?).ok()?.trim().parse().ok(),
            Ordering::Less => lines = lines.get(start + line.len() + 1..).unwrap_or_default(),
            Ordering::Greater => lines = &lines[..start],
        }
    }
    None
}

/// Slang, task terms and English words.
#[derive(Debug)]
pub struct Lexicon<'a> {
    slang: FxHashMap<&'a str, &'a str>,
    terms: FxHashSet<&'a str>,
    additions: &'a Additions,
    /// The terms and the user's words.
    speller: Speller<'a>,
}

impl<'a> Lexicon<'a> {
    /// Starts indexing the English words on another thread, to be ready once a log has been read.
    pub fn prepare() {
        rayon::spawn(|| _ = LazyLock::force(&COMMON_WORDS));
    }

    /// The built-in lists with the user's `additions`.
    pub fn new(additions: &'a Additions) -> Self {
        let built_in = entries(SLANG).filter_map(|(_, line)| line.split_once(" = "));
        let own = additions.slang.iter().map(|(slang, meaning)| (slang.as_str(), meaning.as_str()));
        let slang =
            built_in.filter(|(slang, _)| !additions.terms.contains(*slang)).chain(own).collect();
        let terms: FxHashSet<&str> = entries(TERMS)
            .map(|(_, term)| term)
            .chain(additions.terms.iter().map(String::as_str))
            .collect();
        let own_words = additions.words.iter().map(|word| (word.as_str(), COMMON));
        let speller = Speller::new(terms.iter().map(|&term| (term, 0)).chain(own_words));
        Self { slang, terms, additions, speller }
    }

    /// What a word stands for if it is in a list: its expansion, or itself.
    pub(super) fn look_up<'w>(&'w self, word: &'w str) -> Option<&'w str> {
        let is_known = || {
            self.terms.contains(word)
                || self.additions.words.contains(word)
                || size_of(word).is_some()
        };
        self.slang.get(word).copied().or_else(|| is_known().then_some(word))
    }

    /// The same among the user's own slang and the task terms.
    pub(super) fn look_up_in_any_language<'w>(&'w self, word: &'w str) -> Option<&'w str> {
        let slang = self.additions.slang.get(word).map(String::as_str);
        slang.or_else(|| self.is_term(word).then_some(word))
    }

    pub(super) fn is_term(&self, word: &str) -> bool {
        self.terms.contains(word)
    }

    /// Whether it is slang, or a very common English word.
    pub(super) fn is_everyday(&self, word: &str) -> bool {
        self.slang.contains_key(word) || size_of(word).is_some_and(|size| size <= EVERYDAY)
    }

    /// The word that a misspelling most likely stands for, with any slang expanded.
    pub(super) fn correct(&self, word: &str) -> Option<&str> {
        correct([&COMMON_WORDS, &self.speller], word).and_then(|word| self.look_up(word))
    }
}
