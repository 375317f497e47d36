//! Runs the chains until they have converged, and holds their draws.

mod limits;
mod sampling;

use rayon::prelude::*;

use super::convergence::{Estimate, Summariser, Summary};
use super::draws::ChainDraws;
use super::modes;
use super::problem::{Draw, Problem};
use super::sampler::{Blocks, Chain};
use crate::error::Result;
use crate::job::{Monitor, Task, checkpoint};
use limits::has_converged;
pub use limits::{Convergence, ESS_LIMIT, RHAT_LIMIT};
use sampling::FEWEST_DRAWS;
pub use sampling::Sampling;

/// The most memory that the draws of one fit may take, in bytes. Beyond it they are thinned.
pub const MAX_DRAW_BYTES: usize = 512 << 20;

/// A further round doubles the draws, in stages that each add one in so many.
const STAGES: usize = 10;
/// The most draws per chain that are kept when sampling until convergence.
const KEPT_WHEN_OPEN_ENDED: usize = 4000;
const REPORT_INTERVAL: usize = 50;

/// A sample from the posterior of a [`Problem`].
#[derive(Debug, Clone)]
pub struct Fit {
    problem: Problem,
    chains: Vec<ChainDraws>,
    summaries: Vec<(String, Summary)>,
    /// For each place in a draw, its parameter's position among the summaries, unless constant.
    positions: Vec<Option<usize>>,
    separate_modes: Vec<String>,
    /// The seed that it was drawn with.
    pub seed: u64,
    /// The iterations discarded from each chain.
    pub burn_in: usize,
    /// The iterations of each chain, burn-in included.
    pub iterations: usize,
    /// One iteration in this many was kept.
    pub thinning: usize,
}

impl Fit {
    /// Samples on parallel chains. The result does not depend on the number of threads.
    pub fn new(problem: Problem, sampling: &Sampling, monitor: &dyn Monitor) -> Result<Self> {
        let (burn_in, most) = sampling.lengths()?;
        let empty = ChainDraws::new(&problem);
        let room =
            (MAX_DRAW_BYTES / empty.bytes_per_draw() / sampling.chains).max(2 * FEWEST_DRAWS);
        let (mut target, room) = match sampling.iterations {
            Some(iterations) => (iterations, room),
            None => (
                most.min(burn_in.saturating_add(sampling.first_round.max(FEWEST_DRAWS))),
                room.min(KEPT_WHEN_OPEN_ENDED),
            ),
        };
        let seed = sampling.seed;
        let mut fit = Self::unsummarised(problem, vec![empty; sampling.chains], seed, burn_in);
        let (problem, blocks) = (fit.problem.clone(), Blocks::new(&fit.problem));
        let start = |chain: usize| Chain::new(&problem, &blocks, burn_in, seed, chain);
        let mut chains: Vec<Chain> = (0..sampling.chains).map(start).collect();
        let task = Task::begin(monitor, &format!("Fitting {}", problem.model()), 0);
        task.extend(target * chains.len());
        fit.advance(&mut chains, target, room, &task);
        loop {
            fit.summarise();
            fit.separate_modes = fit.items_in_separate_modes();
            let laggards = fit.laggards();
            if fit.iterations == most || laggards.is_empty() || !fit.separate_modes.is_empty() {
                return Ok(fit);
            }
            let doubled = most.min(burn_in + 2 * (fit.iterations - burn_in));
            task.extend((doubled - target) * chains.len());
            target = doubled;
            // A round ends early once the parameters that held the last one back have converged.
            while fit.iterations < target {
                let stage = (fit.iterations - burn_in).div_ceil(STAGES);
                fit.advance(&mut chains, target.min(fit.iterations + stage), room, &task);
                if fit.have_converged(&laggards) {
                    break;
                }
            }
        }
    }

    /// Runs each chain up to so many `iterations`, and thins its draws to fit the `room`.
    fn advance(&mut self, chains: &mut [Chain], iterations: usize, room: usize, task: &Task) {
        while (iterations - self.burn_in) / self.thinning > room {
            self.thinning *= 2;
            self.chains.iter_mut().for_each(ChainDraws::halve);
        }
        let Self { burn_in, thinning, .. } = *self;
        chains.par_iter_mut().zip(&mut self.chains).for_each(|(chain, draws)| {
            draws.reserve((iterations - burn_in) / thinning);
            while chain.iterations < iterations {
                let steps = REPORT_INTERVAL.min(iterations - chain.iterations);
                for _ in 0..steps {
                    chain.advance();
                    if chain.iterations > burn_in
                        && (chain.iterations - burn_in).is_multiple_of(thinning)
                    {
                        chain.record(draws);
                    }
                }
                task.advance(steps);
            }
        });
        self.iterations = iterations;
    }

    /// The places in a draw of the parameters that had not converged when last summarised.
    fn laggards(&self) -> Vec<usize> {
        let places = (0..self.positions.len()).filter(|&at| self.positions[at].is_some());
        places.filter(|&at| !has_converged(self.summary_at(at))).collect()
    }

    fn have_converged(&self, places: &[usize]) -> bool {
        let summariser = Summariser::new(self.chain_count(), self.draws_per_chain());
        places.iter().all(|&at| has_converged(&summariser.summarise(&self.column(at))))
    }

    fn unsummarised(problem: Problem, chains: Vec<ChainDraws>, seed: u64, burn_in: usize) -> Self {
        Self {
            problem,
            chains,
            summaries: Vec::new(),
            positions: Vec::new(),
            separate_modes: Vec::new(),
            seed,
            burn_in,
            iterations: 0,
            thinning: 1,
        }
    }

    /// Samples only what belongs to teams and players, under each of some draws of the rest.
    ///
    /// There must be a draw for each of four chains, laid out for `problem`. The teams' answers do
    /// not bear on those draws, so the diagnostics of the result say little.
    pub(crate) fn given(
        problem: Problem,
        given: &[Vec<f32>],
        seed: u64,
        monitor: &dyn Monitor,
    ) -> Self {
        const CHAIN_COUNT: usize = 4;
        const BURN_IN: usize = 200;
        /// The iterations in which the teams settle under each new draw.
        const SETTLING: usize = 6;
        const MOST_KEPT: usize = 10;
        let length = given.len() / CHAIN_COUNT;
        let room = MAX_DRAW_BYTES / ChainDraws::new(&problem).bytes_per_draw();
        let kept = (room / given.len()).clamp(1, MOST_KEPT);
        let blocks = Blocks::new(&problem);
        let task = Task::begin(monitor, "Scoring", length * CHAIN_COUNT);
        let run = |(index, given): (usize, &[Vec<f32>])| {
            let mut chain = Chain::new(&problem, &blocks, BURN_IN, seed, index);
            let mut draws = ChainDraws::new(&problem);
            draws.reserve(length * kept);
            chain.take(&given[0]);
            (0..BURN_IN).for_each(|_| chain.advance_teams());
            for values in given {
                chain.take(values);
                (0..SETTLING).for_each(|_| chain.advance_teams());
                for _ in 0..kept {
                    chain.advance_teams();
                    chain.record(&mut draws);
                }
                task.advance(1);
            }
            draws
        };
        let chains =
            given.par_chunks_exact(length).take(CHAIN_COUNT).enumerate().map(run).collect();
        let mut fit = Self::unsummarised(problem, chains, seed, BURN_IN);
        fit.iterations = BURN_IN + length * kept;
        fit.summarise();
        fit
    }

    fn summarise(&mut self) {
        let summariser = Summariser::new(self.chain_count(), self.draws_per_chain());
        let summary = |(name, at): (String, usize)| {
            checkpoint();
            (name, summariser.summarise(&self.column(at)))
        };
        let parameters = self.problem.parameters();
        let mut positions = vec![None; self.problem.layout.deviance + 1];
        for (position, &(_, at)) in parameters.iter().enumerate() {
            positions[at] = Some(position);
        }
        self.summaries = parameters.into_par_iter().map(summary).collect();
        self.positions = positions;
    }

    fn items_in_separate_modes(&self) -> Vec<String> {
        if self.iterations - self.burn_in < modes::FEWEST_ITERATIONS {
            return Vec::new();
        }
        let is_split = |at: usize| {
            self.summary_at(at).rhat.is_some_and(|rhat| rhat > RHAT_LIMIT)
                && modes::are_separate(&self.column(at), self.draws_per_chain())
        };
        let items = self.problem.q().items().iter().zip(&self.problem.equations);
        items
            .filter(|(_, equation)| {
                (equation.first..=equation.first + equation.terms.len()).any(is_split)
            })
            .map(|(item, _)| item.name.clone())
            .collect()
    }

    /// A [brief](Sampling::brief) fit under the paper's priors if this one's are learnt, and under
    /// the learnt ones if they are the paper's.
    pub fn under_other_priors(&self, monitor: &dyn Monitor) -> Result<Self> {
        let sampling = Sampling {
            chains: self.chain_count(),
            iterations: Some(self.iterations),
            seed: self.seed,
            ..Sampling::default()
        };
        let problem = self.problem.with_priors(self.problem.priors.other());
        Self::new(problem, &sampling.brief(), monitor)
    }

    /// The model and data.
    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    /// The number of chains.
    pub fn chain_count(&self) -> usize {
        self.chains.len()
    }

    /// The number of draws kept from each chain.
    pub fn draws_per_chain(&self) -> usize {
        self.chains[0].len()
    }

    /// Each continuous parameter's name and summary, as in `posterior.csv`. The deviance is last.
    pub fn summaries(&self) -> &[(String, Summary)] {
        &self.summaries
    }

    /// The draws of the continuous parameter with this name, chain after chain.
    pub fn draws_of(&self, name: &str) -> Option<Vec<f32>> {
        self.problem
            .parameters()
            .into_iter()
            .find(|(parameter, _)| parameter == name)
            .map(|(_, at)| self.column(at))
    }

    /// The worst diagnostics.
    pub fn convergence(&self) -> Convergence {
        Convergence::of(&self.summaries, self.separate_modes.clone())
    }

    /// For each player, a summary per attribute of the 0/1 draws of mastery. Team-Rasch has none.
    pub fn mastery(&self) -> Vec<Vec<Summary>> {
        let (q, summariser) =
            (self.problem.q(), Summariser::new(self.chain_count(), self.draws_per_chain()));
        let attributes = if self.problem.is_rasch() { 0 } else { q.attributes().len() };
        let of_player = |player: usize| {
            checkpoint();
            let patterns: Vec<u16> = self.draws().map(|draw| draw.patterns[player]).collect();
            let flags = |bit: u16| {
                patterns.iter().map(|pattern| f32::from(pattern & bit != 0)).collect::<Vec<_>>()
            };
            (0..attributes)
                .map(|attribute| summariser.summarise_flags(&flags(q.bit(attribute))))
                .collect()
        };
        (0..self.problem.responses().players().len()).into_par_iter().map(of_player).collect()
    }

    fn summary_at(&self, at: usize) -> &Summary {
        &self.summaries[self.positions[at].expect("a constant has no summary")].1
    }

    /// The estimate of the parameter at a place in a draw, which must not hold a constant.
    pub(crate) fn estimate_at(&self, at: usize) -> Estimate {
        self.summary_at(at).estimate
    }

    /// Every draw, chain after chain.
    pub(crate) fn draws(&self) -> impl Iterator<Item = Draw<'_>> + Clone {
        self.chains.iter().flat_map(|chain| (0..chain.len()).map(|index| chain.get(index)))
    }

    /// At most `most` draws, evenly spaced.
    pub(crate) fn thinned(&self, most: usize) -> Vec<Draw<'_>> {
        let (length, total) = (self.draws_per_chain(), self.draws_per_chain() * self.chain_count());
        let positions = (0..most.min(total)).map(|index| index * total / most.min(total));
        positions.map(|at| self.chains[at / length].get(at % length)).collect()
    }

    pub(crate) fn column(&self, at: usize) -> Vec<f32> {
        let mut column = Vec::with_capacity(self.chain_count() * self.draws_per_chain());
        self.draws().for_each(|draw| column.push(draw.values[at]));
        column
    }

    /// Summarises any function of the parameters.
    pub(crate) fn estimate(&self, value: impl Fn(Draw) -> f64) -> Estimate {
        Estimate::of(self.draws().map(value).collect())
    }
}
