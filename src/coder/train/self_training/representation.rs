//! What the pool's chats have in common, found without any codes.

use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHashMap;

use super::pool::Pool;
use super::subspace::{centred, principal_components, sparse_components, whitened, with_length};
use super::word_classes::word_classes;
use crate::coder::features::{Features, Gram, NGrams};
use crate::coder::transcript::Transcript;
use crate::nn::{Matrix, add_scaled, product};

/// The dimensions of a token's usage, of a chat's n-grams, and of its role.
const USAGE: usize = 64;
const TOPICS: usize = 192;
const ROLE: usize = 32;
/// The weights of the parts, against a length of 1 for a chat's meaning and for its usage.
const ENCODING_LENGTH: f32 = 2.4;
const ROLE_LENGTH: f32 = 1.0;
const WORD_CLASS_LENGTH: f32 = 1.3;
const QUESTION_SCALE: f32 = 0.5;
const CONTEXT_SCALE: f32 = 0.9;
const EXPECTED_ROLE_SCALE: f32 = 1.5;
/// Directions with more than this share of the encodings' variance are shrunk towards it. They
/// mostly tell the topic, and would hide the rest.
const ENCODING_FLOOR: f64 = 0.012;
/// That of the ridge regressions which find roles.
const ROLE_PENALTY: f64 = 10.0;
/// The places, around a token, whose tokens show how it is used.
const OFFSETS: [isize; 4] = [-2, -1, 1, 2];

/// Each has a row per turn of the pool.
pub struct Representation {
    /// What the chat says, how it says it, its shape, its classes of words, its role, and the role
    /// that the turns around it lead one to expect.
    pub chat: Matrix,
    /// The roles of the turns around it.
    pub context: Matrix,
    /// The main directions of its n-grams: latent semantic analysis.
    pub topics: Matrix,
}

impl Representation {
    pub fn new(
        transcript: Transcript,
        pool: &Pool,
        chats: &[&Features],
        ngrams: &NGrams,
        rng: &mut ChaCha8Rng,
    ) -> Self {
        let grams: Vec<&[Gram]> = chats.iter().map(|chat| &chat.sparse[..]).collect();
        let topics = sparse_components(&grams, ngrams.len(), TOPICS, rng);
        // The dense features are the mean word vector, and then any sentence encoding.
        let dense = Matrix::from_rows(chats[0].dense.len(), chats.iter().map(|chat| &chat.dense));
        let words = chats[0].vector_width();
        let meaning = with_length(centred(dense.columns(0..words)), 1.0);
        let encoding = with_length(centred(dense.columns(words..dense.width())), 1.0);
        let encoding = whitened(&encoding, ENCODING_FLOOR * encoding.height() as f64);
        let encoding = with_length(encoding, ENCODING_LENGTH);
        let wording = meaning.beside(&mean_usage(chats, ngrams.tokens, rng));

        // A chat's role is what it lets a ridge regression predict of the turns around it.
        let around = |rows: &Matrix| around(transcript, pool, rows);
        let predicted = fitted(wording.beside(&topics).beside(&encoding), &around(&wording));
        let role = with_length(principal_components(predicted, ROLE, rng), ROLE_LENGTH);
        let mut expected_role = fitted(around(&wording.beside(&role)), &role);
        expected_role.scale(EXPECTED_ROLE_SCALE);

        // The same words mean something else in a question.
        let mut asked = wording.clone();
        for (row, &turn) in asked.rows_mut().zip(&pool.turns) {
            let weight = if transcript.form(turn).is_question() { QUESTION_SCALE } else { 0.0 };
            row.iter_mut().for_each(|value| *value *= weight);
        }
        let mut context = around(&role);
        context.scale(CONTEXT_SCALE);
        let shapes = shapes(transcript, pool);
        let classes = word_classes(pool.turns.iter().map(|&turn| transcript.form(turn).tokens()));
        let classes = centred(with_length(classes, WORD_CLASS_LENGTH));
        let chat = [&role, &expected_role, &asked, &shapes, &classes, &encoding]
            .iter()
            .fold(wording, |all, it| all.beside(it));
        Self { chat, context, topics }
    }
}

/// The fitted values of a ridge regression.
fn fitted(predictors: Matrix, responses: &Matrix) -> Matrix {
    let basis = whitened(&centred(predictors), ROLE_PENALTY);
    product(basis.view(), product(basis.view().t(), responses.view()).view())
}

/// The mean of each chat's tokens' usage vectors. Word vectors mostly show a word's topic. These
/// show its grammar, and marks and frequent words have them too.
fn mean_usage(chats: &[&Features], tokens: usize, rng: &mut ChaCha8Rng) -> Matrix {
    let counts = cooccurrences(chats, tokens);
    let rows: Vec<&[Gram]> = counts.iter().map(Vec::as_slice).collect();
    let components = sparse_components(&rows, OFFSETS.len() * tokens, USAGE, rng);
    let usage = with_length(whitened(&components, 0.0), 1.0);
    let mut sums = Matrix::zeros(chats.len(), USAGE);
    for (sum, chat) in sums.rows_mut().zip(chats) {
        for known in chat.tokens.iter().filter_map(|token| token.known) {
            add_scaled(sum, 1.0, usage.row(known as usize));
        }
    }
    with_length(centred(with_length(sums, 1.0)), 1.0)
}

/// For each token, how often each other stands at each offset, damped and set against how common
/// both are.
fn cooccurrences(chats: &[&Features], tokens: usize) -> Vec<Vec<Gram>> {
    const SMOOTHING: f32 = 3.0;
    let mut counts: Vec<FxHashMap<u32, f32>> = vec![FxHashMap::default(); tokens];
    let mut row_sums = vec![SMOOTHING; tokens];
    let mut column_sums = vec![SMOOTHING; OFFSETS.len() * tokens];
    for chat in chats {
        for (at, token) in chat.tokens.iter().enumerate() {
            for (place, offset) in OFFSETS.into_iter().enumerate() {
                let other = chat.tokens.get(at.wrapping_add_signed(offset));
                let Some((row, other)) = token.known.zip(other.and_then(|it| it.known)) else {
                    continue;
                };
                let column = place * tokens + other as usize;
                let weight = 1.0 / offset.abs() as f32;
                *counts[row as usize].entry(column as u32).or_default() += weight;
                row_sums[row as usize] += weight;
                column_sums[column] += weight;
            }
        }
    }
    let rows = counts.into_iter().zip(row_sums).map(|(counts, row_sum)| {
        let grams = counts.into_iter().map(|(index, count)| Gram {
            index,
            weight: (count / (row_sum * column_sums[index as usize]).sqrt()).sqrt(),
        });
        let mut grams: Vec<Gram> = grams.collect();
        grams.sort_unstable_by_key(|gram| gram.index);
        grams
    });
    rows.collect()
}

/// For each turn, the `rows` of the turn before and of the turn after. Each has one place for the
/// same speaker and one for another.
fn around(transcript: Transcript, pool: &Pool, rows: &Matrix) -> Matrix {
    let width = rows.width();
    let mut around = Matrix::zeros(rows.height(), 4 * width);
    for (later, pair) in (1..).zip(pool.turns.windows(2)) {
        if pair[0] + 1 == pair[1] && transcript.team_of(pair[0]) == transcript.team_of(pair[1]) {
            let is_same = transcript.event(pair[0]).player == transcript.event(pair[1]).player;
            let before = usize::from(is_same) * width;
            let after = before + 2 * width;
            around.row_mut(later)[before..][..width].copy_from_slice(rows.row(later - 1));
            around.row_mut(later - 1)[after..][..width].copy_from_slice(rows.row(later));
        }
    }
    around
}

/// Each chat's length, whether it asks, and its place in the conversation.
fn shapes(transcript: Transcript, pool: &Pool) -> Matrix {
    let rows = pool.turns.iter().map(|&turn| {
        let form = transcript.form(turn);
        let team = &transcript.chats.teams[transcript.team_of(turn)];
        let length = (form.tokens().count() as f32).ln_1p();
        let [one_word, few_words] = [0.7, 1.5].map(|it: f32| (-3.0 * (length - it).powi(2)).exp());
        let [is_early, is_late] = [turn - team.start, team.end - 1 - turn]
            .map(|turns| 0.6_f32.powi(turns.min(40) as i32));
        let progress = (turn - team.start) as f32 / team.len() as f32;
        let is_question = f32::from(form.is_question());
        [
            length / 2.0,
            one_word / 2.0,
            few_words / 2.0,
            is_question / 2.0,
            progress,
            is_early,
            is_late,
        ]
    });
    centred(Matrix::from_rows(7, rows))
}
