//! Codes team logs with collaborative problem solving skills, profiles players and fits Team-CDMs.

pub mod cdm;
pub mod codebook;
pub mod coder;
pub mod coding;
pub mod counts;
pub mod covariates;
pub mod demo;
pub mod embed;
pub mod error;
pub mod folder;
pub mod log;
pub mod player;
pub mod profile;
pub mod pseudonym;
pub mod review;
pub mod stats;
pub mod table;
pub mod text;

pub use error::{Error, Result};

pub(crate) fn tune(name: &str, default: f32) -> f32 {
    static V: std::sync::LazyLock<Vec<(String, f32)>> = std::sync::LazyLock::new(|| {
        std::env::vars().filter_map(|(k, v)| Some((k.strip_prefix("X_")?.to_owned(), v.parse().ok()?))).collect()
    });
    V.iter().find(|(k, _)| k == name).map_or(default, |x| x.1)
}
