//! What the classifiers see of one chat. Nothing here depends on human codes.

use std::sync::Arc;

use half::f16;
use half::vec::HalfFloatVecExt;
use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::pretrained::Encoded;
use crate::embed::WordVectors;
use crate::job::checkpoint;
use crate::nn::{Matrix, add_scaled, dot, scale_to_unit};
use crate::text::{Chats, Form, character_grams, extend_key, is_mark, key, word_of};

/// The length of each dense vector, against 1 for each kind of n-gram. A longer one is penalised
/// less.
const DENSE_LENGTH: f32 = 1.4;
/// The networks read this many tokens of a chat.
const MAX_TOKENS: usize = 100;

/// One distinct chat, as numbers. The kNN method has only the mean.
#[derive(Debug, Clone, Default)]
pub(super) struct Features {
    /// Its averaged word vector, if any of its words has one.
    pub mean: Option<Vec<f32>>,
    /// Its known n-grams.
    pub sparse: Vec<Gram>,
    /// The mean vector and any sentence encoding, which both learnt voters see.
    pub dense: Vec<f32>,
    /// Its tokens between two ends. There are at least three.
    pub tokens: Vec<Token>,
    /// The word vectors of all the log's tokens, with zeros for one that has none.
    pub vectors: Arc<Matrix>,
    pub embeddings: Embeddings,
}

/// An n-gram of a chat.
#[derive(Debug, Clone, Copy)]
pub(super) struct Gram {
    pub index: u32,
    pub weight: f32,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Token {
    /// Its position among the coder's n-grams.
    pub known: Option<u32>,
    /// Its row of [`Features::vectors`].
    pub vector: u32,
}

/// What a fine-tuned encoder's first layer reads: a row for each of its tokens.
#[derive(Debug, Clone, Default)]
pub(super) struct Embeddings {
    values: Vec<f16>,
    pub width: usize,
}

impl Embeddings {
    pub fn new(rows: &Matrix) -> Self {
        Self { values: Vec::from_f32_slice(rows.values()), width: rows.width() }
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f16]> {
        self.values.chunks(self.width)
    }
}

/// A chat with the probabilities to learn for it.
#[derive(Clone, Copy)]
pub(super) struct Sample<'a> {
    pub features: &'a Features,
    pub target: &'a [f32],
}

impl Features {
    /// Each token's number if it is known, and its word vector.
    pub fn tokens_with_vectors(&self) -> impl Iterator<Item = (Option<u32>, &[f32])> {
        self.tokens.iter().map(|token| (token.known, self.vectors.row(token.vector as usize)))
    }

    pub fn vector_width(&self) -> usize {
        self.vectors.width()
    }

    /// That of all that the linear model sees, with the 1 of its bias.
    pub fn squared_length(&self) -> f32 {
        let of_grams: f32 = self.sparse.iter().map(|gram| gram.weight * gram.weight).sum();
        1.0 + dot(&self.dense, &self.dense) + of_grams
    }

    /// Those of a chat of up to five tokens, the third of them unknown.
    #[cfg(test)]
    pub fn random(length: usize, width: usize, rng: &mut rand_chacha::ChaCha8Rng) -> Self {
        use crate::nn::check::random;
        let grams = (0..).zip(random(1, length, rng).values().to_vec());
        let tokens =
            (0..length as u32).map(|at| Token { known: (at != 2).then_some(at), vector: at });
        Self {
            mean: None,
            sparse: grams.map(|(index, weight)| Gram { index, weight }).collect(),
            dense: random(1, width, rng).values().to_vec(),
            tokens: tokens.collect(),
            vectors: random(length, width, rng).into(),
            embeddings: Embeddings::new(&random(length, width, rng)),
        }
    }
}

/// The n-grams that occur in at least two chats: tokens, pairs of tokens, and runs of 2 to 4
/// characters. Marks and a chat's two ends count as tokens.
#[derive(Debug, Clone)]
pub(super) struct NGrams {
    /// The key of each, and its inverse document frequency.
    pub idf: IndexMap<u64, f32, FxBuildHasher>,
    /// How many of them, at the start, are single tokens.
    pub tokens: usize,
}

fn with_ends(form: &Form) -> impl Iterator<Item = &str> {
    let empty = form.marked.is_empty().then_some("<empty>");
    ["<s>"].into_iter().chain(form.tokens()).chain(empty).chain(["</s>"])
}

fn token_key(token: &str) -> u64 {
    pair_key(key(b'n', ""), token)
}

fn pair_key(first: u64, second: &str) -> u64 {
    extend_key(extend_key(first, second.as_bytes()), b" ")
}

fn character_keys(token: &str, visit: impl FnMut(u64)) {
    if !is_mark(token) && !token.starts_with('#') {
        character_grams(token, 2..=4, visit);
    }
}

impl NGrams {
    /// Counts the n-grams of distinct chats, each given with how often it was sent.
    pub fn count<'a>(forms: impl Iterator<Item = (&'a Form, usize)>) -> Self {
        let mut counts: FxHashMap<u64, usize> = FxHashMap::default();
        let mut tokens = FxHashSet::default();
        let mut chats = 0;
        let mut keys = Vec::new();
        for (form, uses) in forms {
            checkpoint();
            let mut before = None;
            for token in with_ends(form) {
                let key = token_key(token);
                tokens.insert(key);
                keys.push(key);
                keys.extend(before.replace(key).map(|before| pair_key(before, token)));
                character_keys(token, |key| keys.push(key));
            }
            keys.sort_unstable();
            keys.dedup();
            keys.drain(..).for_each(|key| *counts.entry(key).or_default() += uses);
            chats += uses;
        }
        let mut kept: Vec<(u64, usize)> = counts.into_iter().filter(|it| it.1 >= 2).collect();
        // The commonest lie together, where they stay in the cache.
        kept.sort_by_cached_key(|&(key, count)| (!tokens.contains(&key), chats - count, key));
        let idf = |count: usize| ((1 + chats) as f32 / (1 + count) as f32).ln() + 1.0;
        Self {
            tokens: kept.partition_point(|(key, _)| tokens.contains(key)),
            idf: kept.into_iter().map(|(key, count)| (key, idf(count))).collect(),
        }
    }

    pub fn len(&self) -> usize {
        self.idf.len()
    }

    fn gram(&self, key: u64) -> Option<Gram> {
        self.idf.get_full(&key).map(|(index, _, &weight)| Gram { index: index as u32, weight })
    }
}

/// What is worked out once for each distinct token.
struct Entry {
    key: u64,
    gram: Option<Gram>,
    characters: Vec<Gram>,
}

/// Turns the distinct chats of one log into [`Features`].
pub(super) struct Featuriser<'a> {
    /// The rows of each form's tokens in the vocabulary, end to end, and where each form starts.
    rows: Vec<u32>,
    starts: Vec<usize>,
    /// `None` for the kNN method.
    ngrams: Option<&'a NGrams>,
    encoded: Option<&'a Encoded>,
    /// The log's tokens, with an entry and a word vector for each.
    vocabulary: IndexSet<&'a str, FxBuildHasher>,
    entries: Vec<Entry>,
    vectors: Arc<Matrix>,
}

impl<'a> Featuriser<'a> {
    pub fn new(
        chats: &'a Chats,
        word_vectors: &WordVectors,
        ngrams: Option<&'a NGrams>,
        encoded: Option<&'a Encoded>,
    ) -> Self {
        let mut vocabulary = IndexSet::default();
        let (mut rows, mut starts) = (Vec::new(), vec![0]);
        for form in &chats.forms {
            with_ends(form).for_each(|token| rows.push(vocabulary.insert_full(token).0 as u32));
            starts.push(rows.len());
        }
        let mut vectors = Matrix::zeros(vocabulary.len(), word_vectors.dimensions());
        let slots: Vec<(&mut [f32], &&str)> = vectors.rows_mut().zip(&vocabulary).collect();
        let entries = slots.into_par_iter().map(|(row, token)| {
            if let Some(vector) = word_of(token).and_then(|word| word_vectors.get(word)) {
                row.copy_from_slice(&vector);
            }
            let key = token_key(token);
            let mut characters = Vec::new();
            if let Some(ngrams) = ngrams {
                character_keys(token, |key| characters.extend(ngrams.gram(key)));
            }
            Entry { key, gram: ngrams.and_then(|ngrams| ngrams.gram(key)), characters }
        });
        let entries = entries.collect();
        Self { rows, starts, ngrams, encoded, vocabulary, entries, vectors: vectors.into() }
    }

    /// Those of some forms.
    pub fn features(&self, forms: impl Iterator<Item = u32>) -> Vec<Features> {
        checkpoint();
        let mut bag = Bag::new(self.ngrams.map_or(0, NGrams::len));
        forms.map(|form| self.of_form(form as usize, &mut bag)).collect()
    }

    fn of_form(&self, at: usize, bag: &mut Bag) -> Features {
        let rows = &self.rows[self.starts[at]..self.starts[at + 1]];
        let mut sum = vec![0.0; self.vectors.width()];
        rows.iter().for_each(|&row| add_scaled(&mut sum, 1.0, self.vectors.row(row as usize)));
        let has_mean = scale_to_unit(&mut sum);
        let vectors = Arc::clone(&self.vectors);
        let Some(ngrams) = self.ngrams else {
            let (sparse, dense, tokens, embeddings) = Default::default();
            let mean = has_mean.then_some(sum);
            return Features { mean, sparse, dense, tokens, vectors, embeddings };
        };
        let mut dense = sum.clone();
        let mut embeddings = Embeddings::default();
        match self.encoded {
            Some(Encoded::Sentences(encodings)) => dense.extend(encodings.row(at)),
            Some(Encoded::Tunable(bert)) => embeddings = Embeddings::new(&bert.embeddings(at)),
            None => {}
        }
        dense.iter_mut().for_each(|value| *value *= DENSE_LENGTH);
        let tokens = rows.iter().take(MAX_TOKENS).map(|&row| {
            let index = self.entries[row as usize].gram.map(|gram| gram.index);
            Token { known: index.filter(|&it| (it as usize) < ngrams.tokens), vector: row }
        });
        let tokens = tokens.collect();
        let sparse = self.grams(rows, ngrams, bag);
        Features { mean: has_mean.then_some(sum), sparse, dense, tokens, vectors, embeddings }
    }

    /// The known n-grams of a chat with these tokens. Words and characters each get unit length.
    fn grams(&self, tokens: &[u32], ngrams: &NGrams, bag: &mut Bag) -> Vec<Gram> {
        let entries = tokens.iter().map(|&token| &self.entries[token as usize]);
        entries.clone().for_each(|entry| bag.add(entry.gram.as_slice()));
        for (first, &second) in entries.clone().zip(&tokens[1..]) {
            bag.add(ngrams.gram(pair_key(first.key, self.vocabulary[second as usize])).as_slice());
        }
        let of_words = bag.count;
        entries.for_each(|entry| bag.add(&entry.characters));
        let mut grams = bag.take();
        let (words, characters) = grams.split_at_mut(of_words);
        for kind in [words, characters] {
            let length = kind.iter().map(|gram| gram.weight * gram.weight).sum::<f32>().sqrt();
            kind.iter_mut().for_each(|gram| gram.weight /= length);
        }
        grams
    }
}

/// Gathers n-grams, each once.
struct Bag {
    /// The first `count` are those gathered.
    grams: Vec<Gram>,
    count: usize,
    has: Vec<bool>,
}

impl Bag {
    fn new(ngrams: usize) -> Self {
        Self { grams: Vec::new(), count: 0, has: vec![false; ngrams] }
    }

    /// Each is written down, and kept only if it is new, since a branch on that is often mistaken.
    fn add(&mut self, grams: &[Gram]) {
        let mut count = self.count;
        if self.grams.len() < count + grams.len() {
            self.grams.resize(count + grams.len(), Gram { index: 0, weight: 0.0 });
        }
        let (kept, has) = (&mut self.grams[..], &mut self.has[..]);
        for &gram in grams {
            kept[count] = gram;
            count += usize::from(!std::mem::replace(&mut has[gram.index as usize], true));
        }
        self.count = count;
    }

    fn take(&mut self) -> Vec<Gram> {
        let grams = &self.grams[..std::mem::take(&mut self.count)];
        grams.iter().for_each(|gram| self.has[gram.index as usize] = false);
        grams.to_vec()
    }
}
