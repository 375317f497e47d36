//! A classifier with one hidden layer, which may also weigh other classifiers' log-probabilities.

use ndarray::linalg::general_mat_mul;
use ndarray::s;
use rand::seq::SliceRandom;
use rand::{Rng, RngCore};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::linear::softmax;
use crate::embed::{Matrix, add_scaled, dot};

const BATCH: usize = 64;
/// However few the chats, training takes this many steps.
const FEWEST_STEPS: usize = 400;

/// How a [`Network`] is built and trained.
#[derive(Debug, Clone, Copy)]
pub(super) struct Design {
    /// How many classifiers' log-probabilities each input row begins with.
    pub voters: usize,
    pub hidden: usize,
    /// The share of hidden units silenced at each step.
    pub dropout: f32,
    /// The precision of a normal prior on each weight, so that few chats give a simple model.
    pub prior_precision: f32,
    pub epochs: usize,
    pub learning_rate: f32,
}

/// Scores are the voters' weighted log-probabilities, plus a linear and a ReLU function of the other inputs.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Network {
    /// One row: the mean of each input other than the voters'.
    centre: Matrix,
    /// A row per centred input and one for the intercept; a column per hidden unit, then one per class.
    first: Matrix,
    /// A row per hidden unit, and a column per class.
    second: Matrix,
    /// One row: each voter's weight.
    trust: Matrix,
}

/// What a forward pass leaves behind.
struct Pass {
    centred: Matrix,
    /// The hidden units, then each class's probability.
    units: Matrix,
}

impl Network {
    /// Trains by Adam on the rows of `inputs`, with a rate that falls to zero.
    pub fn fit(inputs: &[&[f32]], labels: &[usize], classes: usize, design: Design, rng: &mut ChaCha8Rng) -> Self {
        let votes = design.voters * classes;
        let width = inputs[0].len() - votes;
        let mut network = Self {
            centre: Matrix::zeros(1, width),
            first: Matrix::zeros(width + 1, design.hidden + classes),
            second: Matrix::zeros(design.hidden, classes),
            trust: Matrix::from_rows(design.voters, [vec![1.0 / design.voters as f32; design.voters]]),
        };
        inputs.iter().for_each(|row| add_scaled(network.centre.row_mut(0), 1.0 / inputs.len() as f32, &row[votes..]));
        let spread = crate::tune("INIT", 0.3);
        (0..width)
            .for_each(|row| network.first.row_mut(row)[..design.hidden].fill_with(|| rng.gen_range(-spread..spread)));
        network.second.values_mut().fill_with(|| rng.gen_range(-0.1..0.1));

        let steps = (design.epochs * inputs.len().div_ceil(BATCH)).max(FEWEST_STEPS);
        let decay = design.prior_precision / inputs.len() as f32;
        let mut moments = [&network.first, &network.second, &network.trust].map(Adam::new);
        let mut queue: Vec<usize> = Vec::new();
        for step in 0..steps {
            if queue.len() < BATCH {
                queue = (0..inputs.len()).collect();
                queue.shuffle(rng);
            }
            let batch = queue.split_off(queue.len().saturating_sub(BATCH));
            let (rows, labels): (Vec<&[f32]>, Vec<usize>) = batch.iter().map(|&at| (inputs[at], labels[at])).unzip();
            let [mut first, mut second, mut trust] = network.gradients(&rows, &labels, design.dropout, rng);
            // The prior leaves the intercepts and the voters' weights alone.
            (0..width).for_each(|row| add_scaled(first.row_mut(row), decay, network.first.row(row)));
            add_scaled(second.values_mut(), decay, network.second.values_mut());
            let rate = design.learning_rate * (1.0 - step as f32 / steps as f32);
            moments[0].update(&mut network.first, &mut first, rate, step);
            moments[1].update(&mut network.second, &mut second, rate, step);
            moments[2].update(&mut network.trust, &mut trust, rate, step);
        }
        network
    }

    /// Each class's probability, for each row.
    pub fn predict(&self, inputs: &[&[f32]]) -> Vec<Vec<f32>> {
        let units = self.forward(inputs, || 1.0).units;
        (0..inputs.len()).map(|row| units.row(row)[self.second.shape().0..].to_vec()).collect()
    }

    /// The length of an input row.
    pub fn width(&self) -> usize {
        self.trust.shape().1 * self.second.shape().1 + self.centre.shape().1
    }

    pub fn is_sound(&self, classes: usize) -> bool {
        let (hidden, outputs) = self.second.shape();
        (outputs, self.centre.shape().0, self.trust.shape().0) == (classes, 1, 1)
            && self.first.shape() == (self.centre.shape().1 + 1, hidden + classes)
    }

    /// `gain` gives each hidden unit's factor in turn, which is how dropout silences some.
    fn forward(&self, inputs: &[&[f32]], mut gain: impl FnMut() -> f32) -> Pass {
        let ((hidden, classes), width) = (self.second.shape(), self.centre.shape().1);
        let mut centred = Matrix::zeros(inputs.len(), width + 1);
        for (at, row) in inputs.iter().enumerate() {
            let (values, intercept) = centred.row_mut(at).split_at_mut(width);
            values.copy_from_slice(&row[row.len() - width..]);
            add_scaled(values, -1.0, self.centre.row(0));
            intercept[0] = 1.0;
        }
        let mut units = Matrix::zeros(inputs.len(), hidden + classes);
        general_mat_mul(1.0, &centred.view(), &self.first.view(), 0.0, &mut units.view_mut());
        (0..inputs.len())
            .for_each(|at| units.row_mut(at)[..hidden].iter_mut().for_each(|unit| *unit = unit.max(0.0) * gain()));
        let (active, mut scores) = units.view_mut().split_at(ndarray::Axis(1), hidden);
        general_mat_mul(1.0, &active, &self.second.view(), 1.0, &mut scores);
        for (at, row) in inputs.iter().enumerate() {
            let scores = &mut units.row_mut(at)[hidden..];
            self.trust
                .row(0)
                .iter()
                .zip(row.chunks(classes))
                .for_each(|(&trust, votes)| add_scaled(scores, trust, votes));
            softmax(scores);
        }
        Pass { centred, units }
    }

    /// The gradients of the mean log loss, for `first`, `second` and `trust`.
    fn gradients(&self, inputs: &[&[f32]], labels: &[usize], dropout: f32, rng: &mut ChaCha8Rng) -> [Matrix; 3] {
        let (hidden, classes) = self.second.shape();
        let (gain, threshold) = (1.0 / (1.0 - dropout), (dropout * u32::MAX as f32) as u32);
        let Pass { centred, units } = self.forward(inputs, || gain * f32::from(rng.next_u32() >= threshold));
        let [mut first, mut second, mut trust] =
            [&self.first, &self.second, &self.trust].map(|weights| Matrix::zeros(weights.shape().0, weights.shape().1));
        let mean = 1.0 / inputs.len() as f32;
        let mut errors = units.clone();
        for (at, (row, &label)) in inputs.iter().zip(labels).enumerate() {
            let missed = &mut errors.row_mut(at)[hidden..];
            missed[label] -= 1.0;
            trust
                .row_mut(0)
                .iter_mut()
                .zip(row.chunks(classes))
                .for_each(|(sum, votes)| *sum += mean * dot(missed, votes));
        }
        let (mut blame, missed) = errors.view_mut().split_at(ndarray::Axis(1), hidden);
        let active = units.view().slice_move(s![.., ..hidden]);
        general_mat_mul(mean, &active.t(), &missed, 0.0, &mut second.view_mut());
        general_mat_mul(gain, &missed, &self.second.view().t(), 0.0, &mut blame);
        blame.zip_mut_with(&active, |blame, &unit| *blame *= f32::from(unit > 0.0));
        general_mat_mul(mean, &centred.view().t(), &errors.view(), 0.0, &mut first.view_mut());
        [first, second, trust]
    }
}

/// The running means of a matrix's gradients and of their squares (Kingma and Ba 2015).
struct Adam(Vec<f32>, Vec<f32>);

impl Adam {
    fn new(weights: &Matrix) -> Self {
        let size = weights.shape().0 * weights.shape().1;
        Self(vec![0.0; size], vec![0.0; size])
    }

    fn update(&mut self, weights: &mut Matrix, gradients: &mut Matrix, rate: f32, step: usize) {
        let debias = |decay: f32| 1.0 - decay.powf(step as f32 + 1.0);
        let rate = rate * debias(0.99).sqrt() / debias(0.9);
        let moments = self.0.iter_mut().zip(&mut self.1);
        for ((weight, gradient), (mean, square)) in
            weights.values_mut().iter_mut().zip(gradients.values_mut()).zip(moments)
        {
            // The small constants keep the weights of a dead unit out of the subnormal numbers, which are very slow.
            *mean = 0.9 * *mean + 0.1 * *gradient + 1e-15;
            *square = 0.99 * *square + 0.01 * *gradient * *gradient + 1e-15;
            *weight -= rate * *mean / (square.sqrt() + 1e-7);
        }
    }
}
