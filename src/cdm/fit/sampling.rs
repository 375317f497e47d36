//! The number and length of the chains.

use crate::error::{Error, Result};

const DEFAULT_BURN_IN: usize = 1000;
const FIRST_ROUND: usize = 4000;
/// The fewest iterations per chain of a brief run, a third of which are burn-in.
const BRIEF_ITERATIONS: usize = 300;
pub(super) const FEWEST_DRAWS: usize = 10;

/// How long to sample.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sampling {
    /// The number of chains, from 1 to 64.
    pub chains: usize,
    /// Iterations per chain, burn-in included. With `None`, sampling goes on until it converges.
    pub iterations: Option<usize>,
    /// The iterations to discard. The default is 1,000, or half of `iterations` if that is fewer.
    pub burn_in: Option<usize>,
    /// The iterations per chain at which sampling until convergence gives up.
    pub max_iterations: usize,
    /// The iterations after burn-in before convergence is first checked.
    pub first_round: usize,
    /// The seed. Each chain has its own stream of it.
    pub seed: u64,
}

impl Default for Sampling {
    fn default() -> Self {
        Self {
            chains: 4,
            iterations: None,
            burn_in: None,
            max_iterations: 129_000,
            first_round: FIRST_ROUND,
            seed: 1,
        }
    }
}

impl Sampling {
    /// Two chains that cost a tenth as much as these, or as their first round if they run until
    /// convergence. That is enough for posterior means and predictive checks.
    pub fn brief(&self) -> Self {
        let length = self.iterations.unwrap_or(usize::MAX).min(DEFAULT_BURN_IN + FIRST_ROUND);
        let iterations = (length * self.chains.min(4) / 20).max(BRIEF_ITERATIONS);
        Self { chains: 2, iterations: Some(iterations), burn_in: Some(iterations / 3), ..*self }
    }

    /// These with a shorter burn-in and first round, for a fit that need only have converged.
    pub fn frugal(&self) -> Self {
        if self.iterations.is_some() {
            return *self;
        }
        let burn_in = self.burn_in.unwrap_or(DEFAULT_BURN_IN.min(self.max_iterations) / 2);
        Self { burn_in: Some(burn_in), first_round: FIRST_ROUND / 4, ..*self }
    }

    /// The burn-in and the most iterations per chain, if they leave enough draws.
    pub fn lengths(&self) -> Result<(usize, usize)> {
        let most = self.iterations.unwrap_or(self.max_iterations);
        let burn_in = self.burn_in.unwrap_or(DEFAULT_BURN_IN.min(most / 2));
        if !(1..=64).contains(&self.chains) {
            return Err(Error::Usage("the number of chains must be from 1 to 64".into()));
        }
        if most < burn_in.saturating_add(FEWEST_DRAWS) || most > 1_000_000_000 {
            return Err(Error::Usage(format!(
                "the iterations ({most}) include the burn-in ({burn_in}): they must exceed it by \
                 at least {FEWEST_DRAWS}, and be at most a billion"
            )));
        }
        Ok((burn_in, most))
    }
}
