//! What the classifiers see of one chat. Nothing here depends on human codes.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use crate::embed::{Matrix, WordVectors, add_scaled};
use crate::text::{Chats, Form, character_grams, extend_key, is_mark, key};

/// One distinct chat, as numbers.
#[derive(Debug, Clone, Default)]
pub(super) struct Features {
    /// Its averaged word vector, if any of its words has one.
    pub mean: Option<Vec<f32>>,
    /// Its n-grams' positions and weights.
    pub sparse: Vec<(u32, f32)>,
    /// The mean vector and any sentence encoding, which the linear model sees beside the n-grams.
    pub dense: Vec<f32>,
    /// Further vectors and marks, which the network sees beside those.
    pub extra: Vec<f32>,
}

/// The n-grams that occur in at least two chats, with their inverse document frequencies.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct NGrams(IndexMap<u64, f32, FxBuildHasher>);

/// The keys of a chat's word n-grams, in which marks and both ends count as words, and of its character n-grams.
fn gram_keys(form: &Form) -> [Vec<u64>; 2] {
    let tokens: Vec<&str> = ["<s>"].into_iter().chain(form.tokens()).chain(["</s>"]).collect();
    let (mut words, mut characters) = (Vec::with_capacity(3 * tokens.len()), Vec::with_capacity(4 * form.marked.len()));
    let longest = crate::tune("WN", 2.0) as usize;
    for start in 0..tokens.len() {
        let mut hash = key(b'n', "");
        for token in tokens[start..].iter().take(longest) {
            hash = extend_key(extend_key(hash, token.as_bytes()), b" ");
            words.push(hash);
        }
    }
    for word in form.tokens().filter(|token| !is_mark(token) && !token.starts_with('#')) {
        character_grams(word, crate::tune("C0", 2.0) as usize..=crate::tune("C1", 4.0) as usize, |key| {
            characters.push(key)
        });
    }
    [words, characters].map(|mut keys| {
        keys.sort_unstable();
        keys.dedup();
        keys
    })
}

impl NGrams {
    /// Counts the n-grams of distinct chats, each given with how often it was sent.
    pub fn count<'a>(forms: impl Iterator<Item = (&'a Form, usize)>) -> Self {
        let mut counts: IndexMap<u64, f32, FxBuildHasher> = IndexMap::default();
        let mut chats = 0.0;
        for (form, uses) in forms {
            chats += uses as f32;
            gram_keys(form).into_iter().flatten().for_each(|key| *counts.entry(key).or_default() += uses as f32);
        }
        counts.retain(|_, count| *count >= 2.0);
        counts
            .values_mut()
            .for_each(|count| *count = (((1.0 + chats) / (1.0 + *count)).ln() + 1.0).powf(crate::tune("IDF", 1.0)));
        Self(counts)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The known n-grams that the chat has, weighted by rarity. Words and characters each get unit length.
    fn weights(&self, form: &Form) -> Vec<(u32, f32)> {
        let mut weights = Vec::new();
        for (keys, scale) in gram_keys(form).into_iter().zip([1.0, crate::tune("CS", 1.0)]) {
            let start = weights.len();
            weights
                .extend(keys.iter().filter_map(|key| self.0.get_full(key)).map(|(at, _, &rarity)| (at as u32, rarity)));
            let length =
                weights[start..].iter().map(|(_, weight)| weight * weight).sum::<f32>().powf(crate::tune("NP", 0.5));
            let length = length * 200f32.powf(0.5 - crate::tune("NP", 0.5));
            weights[start..].iter_mut().for_each(|(_, weight)| *weight *= scale / length);
        }
        weights
    }
}

/// Turns the distinct chats of one log into [`Features`].
#[derive(Clone, Copy)]
pub(super) struct Featuriser<'a> {
    pub chats: &'a Chats,
    pub vectors: &'a WordVectors,
    /// `None` for the kNN method, which needs only the mean vector.
    pub ngrams: Option<&'a NGrams>,
    pub encodings: Option<&'a Matrix>,
}

impl Featuriser<'_> {
    pub fn features(&self, at: usize) -> Features {
        let form = &self.chats.forms[at];
        let mean = self.vectors.mean(form.words());
        let Some(ngrams) = self.ngrams else { return Features { mean, ..Features::default() } };
        let width = self.vectors.dimensions();
        let mut dense = mean.clone().unwrap_or_else(|| vec![0.0; width]);
        dense.iter_mut().for_each(|x| *x *= crate::tune("DS", 1.0));
        dense.extend(
            self.encodings.map_or(&[][..], |encodings| encodings.row(at)).iter().map(|x| x * crate::tune("ES", 1.0)),
        );

        // How a chat opens often tells a question from a statement, and one strong word may be lost in a mean.
        let mut extra = vec![0.0; 2 * width];
        let (opening, strongest) = extra.split_at_mut(width);
        for (position, vector) in form.words().filter_map(|word| self.vectors.get(word)).enumerate() {
            add_scaled(opening, [0.6, 0.4].get(position).copied().unwrap_or_default(), &vector);
            strongest.iter_mut().zip(vector.iter()).for_each(|(most, &value)| *most = most.max(value));
        }
        let has = |mark| f32::from(form.tokens().any(|token| token == mark));
        let words = form.words().count() as f32;
        extra.extend(
            [has("?"), has("!"), has("#decimal"), has("#whole"), has("#digit"), words.ln_1p()].map(|x| 0.3 * x),
        );
        Features { mean, sparse: ngrams.weights(form), dense, extra }
    }
}
