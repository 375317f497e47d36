//! A network that reads each chat token by token, and then the conversation chat by chat. The voters judge a chat
//! before its context is known. This learns both at once, so it can tell a `no` that answers from one that objects.

use ndarray::linalg::general_mat_mul;
use rand::{Rng, RngCore};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::features::Features;
use super::gru::Gru;
use super::linear::softmax;
use super::passages::{CUES, Line};
use super::training::{Adam, batches, highest};
use crate::embed::{Matrix, add_scaled};

/// The units in each direction.
const TOKEN_UNITS: usize = 64;
const TURN_UNITS: usize = 48;
/// What word vectors and sentence encodings are multiplied by.
const VECTOR_SCALE: f32 = 5.0;
const ENCODING_SCALE: f32 = 3.5;
/// About this many coded chats make a batch.
const BATCH: usize = 50;
/// Training reads about this many chats, within the limits on its passes. More passes make it overconfident.
const CHATS_TO_READ: usize = 45_000;
const EPOCHS: (usize, usize) = (8, 16);
const LEARNING_RATE: f32 = 0.005;
const WEIGHT_DECAY: f32 = 0.2;
/// The shares of tokens, and of each layer's inputs, silenced at each step.
const TOKEN_DROPOUT: f32 = 0.1;
const DROPOUT: f32 = 0.3;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Recurrent {
    /// A row per known token, which is added to its word vector.
    corrections: Matrix,
    tokens: Gru,
    /// It reads each chat's summary and cues.
    turns: Gru,
    /// A column per class, and a row for each of those inputs and of the states that they lead to.
    output: Matrix,
}

impl Recurrent {
    /// Trains on passages, given the number of known `tokens` and the `width` of a word vector.
    pub fn fit(passages: &[Vec<Line>], tokens: usize, width: usize, classes: usize, rng: &mut ChaCha8Rng) -> Self {
        let mut model = Self::new(tokens, width, passages[0][0].features.encoding(width).len(), classes, rng);
        let mut moments: Vec<Adam> = model.weights().map(|weights| Adam::new(weights)).collect();
        let lines = || passages.iter().flatten();
        let size = (BATCH * passages.len()).div_ceil(lines().filter(|line| line.class.is_some()).count());
        let epochs = (CHATS_TO_READ / lines().count()).clamp(EPOCHS.0, EPOCHS.1);
        for (step, left, batch) in batches(passages.len(), size, epochs, &mut rng.clone()) {
            let batch: Vec<&[Line]> = batch.into_iter().map(|at| &passages[at][..]).collect();
            let (_, gradients) = model.gradients(&batch, rng);
            let rate = LEARNING_RATE * left;
            for ((weights, mut gradient), moments) in model.weights().zip(gradients).zip(&mut moments) {
                weights.values_mut().iter_mut().for_each(|weight| *weight *= 1.0 - rate * WEIGHT_DECAY);
                moments.update(weights, &mut gradient, rate, step);
            }
        }
        model
    }

    fn new(tokens: usize, width: usize, encoding: usize, classes: usize, rng: &mut ChaCha8Rng) -> Self {
        let inputs = 2 * TOKEN_UNITS + encoding + CUES;
        let mut output = Matrix::zeros(inputs + 2 * TURN_UNITS, classes);
        output.values_mut().fill_with(|| rng.gen_range(-0.07..0.07));
        Self {
            corrections: Matrix::zeros(tokens, width),
            tokens: Gru::new(width, TOKEN_UNITS, rng),
            turns: Gru::new(inputs, TURN_UNITS, rng),
            output,
        }
    }

    /// All that it needs to know of each chat, in a row each.
    pub fn summarise(&self, chats: &[&Features]) -> Matrix {
        self.pool(&self.tokens.forward(&self.embed(chats), &token_counts(chats)).0, chats).0
    }

    /// Each class's probability for each of `rows`: a summary and then cues, for passages of these `lengths`.
    pub fn predict(&self, rows: impl Iterator<Item = Vec<f32>>, lengths: &[usize]) -> Matrix {
        let rows = Matrix::from_rows(self.turns.inputs(), rows);
        self.classify(&beside(&rows, &self.turns.forward(&rows, lengths).0))
    }

    /// The length of the sentence encodings that it takes.
    pub fn encoding_width(&self) -> usize {
        self.turns.inputs() - self.tokens.outputs() - CUES
    }

    pub fn is_sound(&self, tokens: usize, width: usize, classes: usize) -> bool {
        self.tokens.is_sound()
            && self.turns.is_sound()
            && (self.corrections.shape(), self.tokens.inputs()) == ((tokens, width), width)
            && self.turns.inputs() >= self.tokens.outputs() + CUES
            && self.output.shape() == (self.turns.inputs() + self.turns.outputs(), classes)
    }

    fn weights(&mut self) -> impl Iterator<Item = &mut Matrix> {
        self.tokens.weights().chain(self.turns.weights()).chain([&mut self.output, &mut self.corrections])
    }

    /// The tokens of all chats, end to end.
    fn embed(&self, chats: &[&Features]) -> Matrix {
        let width = self.corrections.shape().1;
        let mut rows = Matrix::zeros(token_counts(chats).iter().sum(), width);
        let tokens = chats.iter().flat_map(|chat| chat.tokens.iter().zip(chat.vectors.chunks(width)));
        for (at, (token, vector)) in tokens.enumerate() {
            token.iter().for_each(|&token| rows.row_mut(at).copy_from_slice(self.corrections.row(token as usize)));
            add_scaled(rows.row_mut(at), VECTOR_SCALE, vector);
        }
        rows
    }

    /// A chat's summary is each unit's highest state, and any sentence encoding. It also gives those states' rows.
    fn pool(&self, states: &Matrix, chats: &[&Features]) -> (Matrix, Vec<u32>) {
        let units = self.tokens.outputs();
        let mut summaries = Matrix::zeros(chats.len(), units + self.encoding_width());
        let (mut best, mut start) = (vec![0; chats.len() * units], 0);
        for (at, (chat, best)) in chats.iter().zip(best.chunks_mut(units)).enumerate() {
            let (tops, rest) = summaries.row_mut(at).split_at_mut(units);
            tops.fill(f32::NEG_INFINITY);
            highest(states, start..start + chat.tokens.len(), tops, best);
            add_scaled(rest, ENCODING_SCALE, chat.encoding(self.corrections.shape().1));
            start += chat.tokens.len();
        }
        (summaries, best)
    }

    fn classify(&self, rows: &Matrix) -> Matrix {
        let mut probabilities = Matrix::zeros(rows.shape().0, self.output.shape().1);
        general_mat_mul(1.0, &rows.view(), &self.output.view(), 0.0, &mut probabilities.view_mut());
        (0..rows.shape().0).for_each(|at| softmax(probabilities.row_mut(at)));
        probabilities
    }

    /// The summed log loss of the coded lines under dropout, and its gradients, in the order of [`Self::weights`].
    fn gradients(&self, passages: &[&[Line]], rng: &mut ChaCha8Rng) -> (f32, Vec<Matrix>) {
        let lines: Vec<&Line> = passages.iter().copied().flatten().collect();
        let chats: Vec<&Features> = lines.iter().map(|line| line.features).collect();
        let mut tokens = self.embed(&chats);
        let mut token_noise = Dropout::like(&tokens, rng);
        token_noise.silence_rows(rng);
        token_noise.apply(&mut tokens);
        let (token_states, token_readings) = self.tokens.forward(&tokens, &token_counts(&chats));
        let (mut summaries, best) = self.pool(&token_states, &chats);
        let summary_noise = Dropout::like(&summaries, rng);
        summary_noise.apply(&mut summaries);
        let rows = beside(&summaries, &Matrix::from_rows(CUES, lines.iter().map(|line| line.cues)));
        let lengths: Vec<usize> = passages.iter().map(|passage| passage.len()).collect();
        let (mut states, turn_readings) = self.turns.forward(&rows, &lengths);
        let state_noise = Dropout::like(&states, rng);
        state_noise.apply(&mut states);
        let evidence = beside(&rows, &states);

        let (mut missed, mut loss) = (self.classify(&evidence), 0.0);
        for (at, line) in lines.iter().enumerate() {
            let Some(class) = line.class else {
                missed.row_mut(at).fill(0.0);
                continue;
            };
            loss -= missed.row(at)[class].ln();
            missed.row_mut(at)[class] -= 1.0;
        }
        let [mut by_output, mut by_evidence, mut by_token_state, mut by_correction] =
            [&self.output, &evidence, &token_states, &self.corrections].map(Matrix::zeros_like);
        general_mat_mul(1.0, &evidence.view().t(), &missed.view(), 0.0, &mut by_output.view_mut());
        general_mat_mul(1.0, &missed.view(), &self.output.view().t(), 0.0, &mut by_evidence.view_mut());
        let of_states = (0..lines.len()).map(|at| &by_evidence.row(at)[rows.shape().1..]);
        let mut by_state = Matrix::from_rows(states.shape().1, of_states);
        state_noise.apply(&mut by_state);
        let (by_row, by_turn_weight) = self.turns.backward(turn_readings, &by_state);
        for (at, best) in best.chunks(self.tokens.outputs()).enumerate() {
            for (unit, &row) in best.iter().enumerate() {
                by_token_state.row_mut(row as usize)[unit] =
                    (by_row.row(at)[unit] + by_evidence.row(at)[unit]) * summary_noise.0.row(at)[unit];
            }
        }
        let (mut by_token, mut gradients) = self.tokens.backward(token_readings, &by_token_state);
        token_noise.apply(&mut by_token);
        for (at, token) in chats.iter().flat_map(|chat| &chat.tokens).enumerate() {
            token.iter().for_each(|&token| add_scaled(by_correction.row_mut(token as usize), 1.0, by_token.row(at)));
        }
        gradients.extend(by_turn_weight.into_iter().chain([by_output, by_correction]));
        (loss, gradients)
    }
}

fn token_counts(chats: &[&Features]) -> Vec<usize> {
    chats.iter().map(|chat| chat.tokens.len()).collect()
}

fn beside(left: &Matrix, right: &Matrix) -> Matrix {
    let rows = (0..left.shape().0).map(|at| [left.row(at), right.row(at)].concat());
    Matrix::from_rows(left.shape().1 + right.shape().1, rows)
}

/// A factor for each value of a matrix: zero, or as much above one as keeps the mean.
struct Dropout(Matrix);

impl Dropout {
    fn like(values: &Matrix, rng: &mut ChaCha8Rng) -> Self {
        let (mut factors, mut draws) = (Matrix::zeros_like(values), vec![0; values.values().len()]);
        rng.fill_bytes(&mut draws);
        let threshold = (DROPOUT * 256.0) as u8;
        let gain = 256.0 / (256.0 - f32::from(threshold));
        factors.values_mut().iter_mut().zip(draws).for_each(|(to, draw)| *to = gain * f32::from(draw >= threshold));
        Self(factors)
    }

    fn silence_rows(&mut self, rng: &mut ChaCha8Rng) {
        let rows = 0..self.0.shape().0;
        rows.filter(|_| rng.r#gen::<f32>() < TOKEN_DROPOUT).for_each(|row| self.0.row_mut(row).fill(0.0));
    }

    fn apply(&self, values: &mut Matrix) {
        values.values_mut().iter_mut().zip(self.0.values()).for_each(|(value, factor)| *value *= factor);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::resample::stream;

    #[test]
    fn gradients_are_the_slopes_of_the_loss() {
        let rng = &mut stream(1, 0);
        let mut random = |count: usize| (0..count).map(|_| rng.gen_range(-0.3..0.3)).collect::<Vec<f32>>();
        let chat = |length: u32| Features {
            tokens: (0..length).map(|at| Some(at).filter(|&at| at != 2)).collect(),
            vectors: random(4 * length as usize),
            dense: random(6),
            ..Features::default()
        };
        let chats = [3, 5, 4, 3, 5, 4].map(chat);
        let line = |at: usize| Line { features: &chats[at], cues: [0.5; CUES], class: (at != 1).then_some(at % 3) };
        let passages = [&[0, 1].map(line)[..], &[2, 3, 4, 5].map(line)];
        let model = Recurrent::new(5, 4, 2, 3, rng);
        let (_, gradients) = model.gradients(&passages, &mut rng.clone());
        for (at, gradient) in gradients.iter().enumerate() {
            // A step along the gradient changes the loss by its length times the gradient's.
            let length = crate::embed::dot(gradient.values(), gradient.values()).sqrt();
            let loss_after = |step: f32| {
                let mut moved = model.clone();
                add_scaled(moved.weights().nth(at).unwrap().values_mut(), step / length, gradient.values());
                moved.gradients(&passages, &mut rng.clone()).0
            };
            let slope = (loss_after(0.002) - loss_after(-0.002)) / 0.004;
            assert!((slope / length - 1.0).abs() < 0.01, "matrix {at}: {slope} against {length}");
        }
    }
}
