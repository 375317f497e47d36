//! Moments, quantiles, logistic functions and the Cholesky factor.

use crate::stats::dot;

pub(crate) use crate::stats::quantile;

/// The mean over a fit's draws, of which there are always some.
pub(crate) fn expectation(draws: &[f64]) -> f64 {
    crate::stats::mean(draws).value().expect("a fit has draws")
}

/// The sample covariance over two or more draws.
pub(crate) fn covariance(a: &[f64], b: &[f64]) -> f64 {
    // Sums about the first draws take one pass, and lose few digits, as draws lie near their mean.
    let mut sums = [0.0; 3];
    for (x, y) in a.iter().zip(b).map(|(x, y)| (x - a[0], y - b[0])) {
        sums = [sums[0] + x, sums[1] + y, sums[2] + x * y];
    }
    let count = a.len() as f64;
    (sums[2] - sums[0] * sums[1] / count) / (count - 1.0)
}

pub(crate) fn variance(values: &[f64]) -> f64 {
    covariance(values, values)
}

/// The log probability of an answer whose log odds of being right are `logit`.
pub(crate) fn log_probability(correct: bool, logit: f64) -> f64 {
    let against = if correct { -logit } else { logit };
    -(against.max(0.0) + (-against.abs()).exp().ln_1p())
}

pub(crate) fn log_sum_exp(values: &[f64]) -> f64 {
    let largest = values.iter().copied().fold(f64::MIN, f64::max);
    largest + values.iter().map(|value| (value - largest).exp()).sum::<f64>().ln()
}

/// The lower triangle `L` of a symmetric positive definite matrix `L L'`.
#[derive(Debug, Clone)]
pub(crate) struct Cholesky(Vec<Vec<f64>>);

impl Cholesky {
    /// Reads only the lower triangle. `None` if the matrix is singular to working precision.
    pub fn new(size: usize, entry: impl Fn(usize, usize) -> f64) -> Option<Self> {
        let mut rows: Vec<Vec<f64>> = Vec::with_capacity(size);
        for row in 0..size {
            let mut factors: Vec<f64> = Vec::with_capacity(row + 1);
            for (column, earlier) in rows.iter().enumerate() {
                factors.push((entry(row, column) - dot(&factors, earlier)) / earlier[column]);
            }
            let pivot = entry(row, row) - dot(&factors, &factors);
            factors.push((pivot > 1e-12 * entry(row, row)).then(|| pivot.sqrt())?);
            rows.push(factors);
        }
        Some(Self(rows))
    }

    /// Solves `L x = values`.
    pub fn forward(&self, mut values: Vec<f64>) -> Vec<f64> {
        for (row, factors) in self.0.iter().enumerate() {
            values[row] = (values[row] - dot(&factors[..row], &values)) / factors[row];
        }
        values
    }

    /// Solves `L' x = values`. Standard normal values become a draw with this precision.
    pub fn backward(&self, mut values: Vec<f64>) -> Vec<f64> {
        for (row, factors) in self.0.iter().enumerate().rev() {
            values[row] /= factors[row];
            for column in 0..row {
                values[column] -= factors[column] * values[row];
            }
        }
        values
    }

    /// Solves `L L' x = values`.
    pub fn solve(&self, values: Vec<f64>) -> Vec<f64> {
        self.backward(self.forward(values))
    }

    /// A column of the identity matrix of this size.
    pub fn unit(&self, column: usize) -> Vec<f64> {
        (0..self.0.len()).map(|row| f64::from(row == column)).collect()
    }
}
