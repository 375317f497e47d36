//! The names by which the members of one team address each other.

use super::lexicon::Lexicon;
use super::unicode::composed;

/// The activity's own code names, which its players do use for each other.
const CODE_NAMES: &str = include_str!("../../lexicons/team-names.csv");

/// The names of one team's members, in lower case.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Names {
    plain: Vec<String>,
    /// Those that are also everyday words, such as Will.
    everyday: Vec<String>,
}

impl Names {
    /// Keeps the names that can be told from ordinary chat: ids such as `7` or `A` cannot.
    pub fn new<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> Self {
        let mut plain: Vec<String> =
            names.into_iter().map(|name| composed(name.as_ref()).to_lowercase()).collect();
        plain.retain(|name| name.chars().count() > 1 && name.starts_with(char::is_alphabetic));
        plain.sort_unstable_by(|a, b| by_length(a, b));
        plain.dedup();
        Self { plain, everyday: Vec::new() }
    }

    /// Leaves out the names that are task terms, and sets apart those that are everyday words.
    pub(super) fn minding(mut self, lexicon: &Lexicon) -> Self {
        let is_word = |name: &mut String| {
            (lexicon.is_term(name) || lexicon.is_everyday(name)) && !is_code_name(name)
        };
        self.everyday = self.plain.extract_if(.., is_word).collect();
        self.everyday.retain(|name| !lexicon.is_term(name));
        self
    }

    pub(super) fn has(&self, word: &str) -> bool {
        // Most words differ from a name in length, which is quicker to see than their order.
        self.plain.binary_search_by(|name| by_length(name, word)).is_ok()
    }

    pub(super) fn has_everyday(&self, word: &str) -> bool {
        self.everyday.iter().any(|name| name == word)
    }

    pub(super) fn has_misspelt(&self, word: &str) -> bool {
        let is_near = |name: &String| {
            name.len().abs_diff(word.len()) <= 1 && strsim::osa_distance(name, word) <= 1
        };
        word.len() >= 4 && self.plain.iter().any(is_near)
    }
}

fn by_length(a: &str, b: &str) -> std::cmp::Ordering {
    a.len().cmp(&b.len()).then_with(|| a.cmp(b))
}

fn is_code_name(name: &str) -> bool {
    let mut code_names = CODE_NAMES.lines().skip(1).filter_map(|line| line.split(',').nth(1));
    code_names.any(|code_name| code_name.eq_ignore_ascii_case(name))
}

/// Whether the word at these bytes of a chat as typed is written as a name: after `@`, or with a
/// capital either within a sentence or before a comma or colon.
pub(super) fn is_written_as_name(typed: &str, at: std::ops::Range<usize>) -> bool {
    let (Some(before), Some(word), Some(after)) =
        (typed.get(..at.start), typed.get(at.clone()), typed.get(at.end..))
    else {
        return false;
    };
    let is_capitalised = word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
    let is_within = before.trim_end().ends_with(|c: char| c.is_alphanumeric() || c == ',');
    before.ends_with('@') || is_capitalised && (is_within || after.starts_with([',', ':']))
}
