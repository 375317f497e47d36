//! Cuts chats into the word pieces that a pretrained encoder knows.

use std::error::Error;
use std::path::Path;

use tokenizers::{Tokenizer, TruncationParams};

/// Longer chats are cut, as sentence encoders were trained.
pub(super) const MAX_PIECES: usize = 128;

pub(super) struct Cutter(Tokenizer);

impl Cutter {
    /// Reads a `tokenizer.json`.
    pub fn load(path: &Path) -> Result<Self, Box<dyn Error + Send + Sync>> {
        let mut tokenizer = Tokenizer::from_file(path)?;
        let truncation = TruncationParams { max_length: MAX_PIECES, ..TruncationParams::default() };
        tokenizer.with_padding(None).with_truncation(Some(truncation))?;
        Ok(Self(tokenizer))
    }

    /// The numbers of each text's pieces, with those that mark its ends.
    pub fn cut(&self, texts: &[&str]) -> Result<Vec<Vec<u32>>, Box<dyn Error + Send + Sync>> {
        texts.iter().map(|text| Ok(self.0.encode_fast(*text, true)?.get_ids().to_vec())).collect()
    }
}
