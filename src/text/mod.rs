//! Normalising chats: numbers, code names, slang and spelling.

mod chats;
mod keys;
mod language;
mod lexicon;
mod names;
mod normalise;
mod spelling;
mod unicode;

pub(crate) use chats::Rules;
pub use chats::{Chats, Detail, Form, Turn};
pub(crate) use keys::{character_grams, extend_key, key};
pub(crate) use language::{Language, Languages};
pub(crate) use lexicon::entries;
pub use lexicon::{Additions, Lexicon};
pub use names::Names;
pub use normalise::{Normaliser, without_marks};
pub(crate) use normalise::{is_mark, word_of};
pub(crate) use unicode::{composed, letters};
