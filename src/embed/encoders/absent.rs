//! Stands for the encoders in a build without the feature `encoders`.

use crate::embed::bert::Bert;
use crate::embed::files::ModelFiles;
use crate::embed::kind::EncoderKind;
use crate::error::{Error, Result};
use crate::job::Monitor;
use crate::nn::Matrix;

fn absent() -> Error {
    Error::data(
        "this build of collabscope cannot run pretrained encoders",
        "Install it with the feature `encoders`, which is on by default, or leave out --encoder.",
    )
}

pub fn read_bert(_: &ModelFiles, _: &[&str]) -> Result<Bert> {
    Err(absent())
}

pub fn encode_sentences(
    _: &ModelFiles,
    _: EncoderKind,
    _: &[&str],
    _: &dyn Monitor,
) -> Result<Matrix> {
    Err(absent())
}

/// Any will do, since it is refused as soon as it is run.
pub fn has_known_layers(_: &std::path::Path) -> bool {
    true
}

pub fn external_weights(_: &std::path::Path) -> Vec<String> {
    Vec::new()
}
