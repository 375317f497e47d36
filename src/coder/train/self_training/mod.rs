//! Learns from uncoded chats too, where few are coded.
//!
//! A linear model of the human codes guesses the codes of a pool of chats. The guesses are
//! sharpened, held to the shares that the model expects and smoothed among similar chats, several
//! times over. The voters then learn from the human codes and those guesses together.

mod guesses;
mod pool;
mod representation;
mod subspace;
mod word_classes;

pub(super) use guesses::SelfTrainer;
pub(super) use pool::Pool;
