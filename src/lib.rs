//! Codes team logs with collaborative problem solving skills, profiles players and fits Team-CDMs.

pub mod cdm;
pub mod codebook;
pub mod counts;
pub mod error;
pub mod folder;
pub mod player;
pub mod profile;
pub mod pseudonym;
pub mod stats;
pub mod table;

pub use error::{Error, Result};
