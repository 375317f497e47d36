//! A BERT or MPNet model, whose layers are run one by one.

use crate::nn::transformer::{Affine, Transformer};
use crate::nn::{Matrix, add_scaled};

/// Such a model, with some tokenized texts.
pub struct Bert {
    /// Its layers, as pretrained.
    pub transformer: Transformer,
    /// A row per token of its vocabulary, and per position. These are never trained further.
    pub(super) tokens: Matrix,
    pub(super) positions: Matrix,
    pub(super) norm: Affine,
    pub(super) texts: Vec<Vec<u32>>,
}

impl Bert {
    /// What the first layer reads of one of the texts: a row per token.
    pub fn embeddings(&self, text: usize) -> Matrix {
        let rows = self.texts[text].iter().map(|&token| self.tokens.row(token as usize));
        let mut sums = Matrix::from_rows(self.transformer.width(), rows);
        let positions = self.positions.span(0..sums.height());
        add_scaled(sums.values_mut(), 1.0, positions);
        self.norm.normalise(sums, self.transformer.epsilon).0
    }
}
