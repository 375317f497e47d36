//! Codes team logs with collaborative problem solving skills, profiles players and fits Team-CDMs.

pub mod cdm;
pub mod profile;
pub mod stats;
