//! The loops that evaluate a team's likelihood, for several draws at a time.

use std::ops::Range;

use multiversion::multiversion;

use super::peak::{Peak, Point};
use crate::cdm::lanes::{Lanes, Loss};

/// A chance is taken to be at least this, which keeps its logarithm finite.
const LEAST_CHANCE: f32 = 1e-30;

/// A function of the parameters, with an entry per block of draws.
pub type Series = Vec<Lanes>;

/// The items' intercepts and sums of effects. Each block of draws has a row of them.
pub struct Terms {
    pub values: Vec<Lanes>,
    pub width: usize,
}

/// A normal prior across draws. An SD of zero is a constant.
pub struct Prior {
    pub mean: Series,
    pub sd: Series,
}

/// One answer's log odds: a sum of terms, an offset, and multiples of a shift and of a latent
/// variable.
#[derive(Clone)]
pub struct Answer {
    /// Its place in [`Answers::columns`].
    pub terms: Range<usize>,
    pub correct: bool,
    pub offset: f32,
    pub shift: f32,
    pub slope: f32,
}

/// An item on which all of a team who answered agree, so that they may have shared.
pub struct Agreement {
    /// Among [`Answers::shared`]: each member giving that answer separately.
    pub members: Range<usize>,
    /// Among the same: the answers as they stand if they were not shared.
    pub unshared: Vec<usize>,
}

/// A team's answers, given its members' patterns.
#[derive(Default)]
pub struct Answers {
    /// Positions in a row of [`Terms`].
    pub columns: Vec<usize>,
    /// Those that count as they are.
    pub plain: Vec<Answer>,
    pub shared: Vec<Answer>,
    pub agreements: Vec<Agreement>,
}

/// All that one integral over a latent variable needs.
pub struct Integrand<'a> {
    pub terms: &'a Terms,
    pub answers: &'a Answers,
    pub prior: &'a Prior,
    pub peak: Peak,
    pub points: &'a [Point],
    /// The log of a factor that does not depend on the variable.
    pub factor: &'a [Lanes],
    pub shift: &'a [Lanes],
    pub sharing: &'a [Lanes],
}

/// The logarithm of a sum of exponentials, kept as its largest term and the sum relative to that.
pub struct LogSum {
    largest: Series,
    sum: Series,
}

impl LogSum {
    pub fn new(length: usize) -> Self {
        Self { largest: vec![Lanes::all(-1e30); length], sum: vec![Lanes::ZERO; length] }
    }

    #[inline(always)]
    fn add(&mut self, block: usize, log: Lanes) {
        let (largest, sum) = (self.largest[block], self.sum[block]);
        let ratio = (log - largest).exp_of_minus_size();
        self.sum[block].set(largest.if_below(log, sum.mul_add(ratio, Lanes::ONE), sum + ratio));
        self.largest[block].set(largest.max(log));
    }
}

impl Answer {
    #[inline(always)]
    fn sign(&self) -> f32 {
        if self.correct { -1.0 } else { 1.0 }
    }

    /// The log odds against it where the latent variable is zero.
    #[inline(always)]
    fn start(&self, columns: &[usize], row: &[Lanes], shift: Lanes) -> Lanes {
        let mut logit = shift.mul_add(Lanes::all(self.shift), Lanes::all(self.offset));
        for &column in &columns[self.terms.clone()] {
            logit += row[column];
        }
        logit * self.sign()
    }
}

impl Peak {
    /// For a block of draws, the posterior's centre and SD in SDs of the prior.
    #[inline(always)]
    fn standardised(self, mean: Lanes, sd: Lanes) -> (Lanes, Lanes) {
        let variance = Lanes::ONE / (sd * sd * self.precision as f32 + 1.0);
        let pull = Lanes::all(self.pull as f32) - mean * self.precision as f32;
        (sd * pull * variance, variance.sqrt())
    }
}

/// The log likelihood of the items on which a team agrees.
#[inline(always)]
fn agreed(agreements: &[Agreement], chances: &[Lanes], influence: &[f32], sharing: Lanes) -> Lanes {
    let mut total = Lanes::ZERO;
    for agreement in agreements {
        let mut unshared = Lanes::ONE - sharing;
        for &answer in &agreement.unshared {
            unshared.set((unshared * chances[answer]).max(Lanes::all(LEAST_CHANCE)));
        }
        let mut shared = Lanes::ZERO;
        for (&chance, &influence) in chances[agreement.members.clone()].iter().zip(influence) {
            shared.set(chance.mul_add(Lanes::all(influence), shared));
        }
        total += sharing.mul_add(shared, unshared).ln();
    }
    total
}

/// For each point of the latent variable, adds its weight times its prior and the likelihood.
#[multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2+fma"))]
pub fn integrate(sum: &mut LogSum, integrand: &Integrand) {
    let Integrand { terms, answers, prior, .. } = *integrand;
    // Answers that the variable does not move are the same at every point.
    let (fixed, moved): (Vec<_>, Vec<_>) = answers.plain.iter().partition(|it| it.slope == 0.0);
    let all = || fixed.iter().chain(&moved).copied().chain(&answers.shared);
    let slopes: Vec<Lanes> = all().map(|answer| Lanes::all(answer.sign() * answer.slope)).collect();
    let (fixed, plain) = (fixed.len(), answers.plain.len());
    let mut starts = vec![Lanes::ZERO; slopes.len()];
    let mut chances = vec![Lanes::ZERO; answers.shared.len()];
    for (block, row) in terms.values.chunks(terms.width).enumerate() {
        for (start, answer) in starts.iter_mut().zip(all()) {
            start.set(answer.start(&answers.columns, row, integrand.shift[block]));
        }
        let (mean, sd) = (prior.mean[block], prior.sd[block]);
        let (centre, scale) = integrand.peak.standardised(mean, sd);
        let mut factor = integrand.factor[block] + scale.ln();
        factor -= Loss::along(&starts[..fixed], &slopes[..fixed], Lanes::ZERO);
        for point in integrand.points {
            let score = scale.mul_add(Lanes::all(point.score), centre);
            let value = sd.mul_add(score, mean);
            let mut log = factor + point.log_weight - score * score * 0.5;
            log -= Loss::along(&starts[fixed..plain], &slopes[fixed..plain], value);
            if !chances.is_empty() {
                for (at, chance) in (plain..).zip(&mut chances) {
                    chance.set((Lanes::ZERO - slopes[at].mul_add(value, starts[at])).logistic());
                }
                let sharing = integrand.sharing[block];
                log += agreed(&answers.agreements, &chances, &point.influence, sharing);
            }
            sum.add(block, log);
        }
    }
}

/// The latent variable's value at one point, and the log of its weight times its prior.
pub fn at_point(prior: &Prior, peak: Peak, point: &Point) -> (Series, Series) {
    let blocks = prior.mean.iter().zip(&prior.sd).map(|(&mean, &sd)| {
        let (centre, scale) = peak.standardised(mean, sd);
        let score = centre + scale * point.score;
        (mean + sd * score, scale.ln() + point.log_weight - score * score * 0.5)
    });
    blocks.unzip()
}

/// Adds to `logs` the log likelihood of answers that involve no latent variable.
#[multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2+fma"))]
pub fn add_likelihood(logs: &mut [Lanes], terms: &Terms, answers: &Answers) {
    let zeros = vec![Lanes::ZERO; answers.plain.len()];
    let mut starts = zeros.clone();
    for (log, row) in logs.iter_mut().zip(terms.values.chunks(terms.width)) {
        for (start, answer) in starts.iter_mut().zip(&answers.plain) {
            start.set(answer.start(&answers.columns, row, Lanes::ZERO));
        }
        *log -= Loss::along(&starts, &zeros, Lanes::ZERO);
    }
}

#[multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2+fma"))]
pub fn add(sums: &mut [Lanes], terms: &[Lanes]) {
    for (sum, &term) in sums.iter_mut().zip(terms) {
        sum.set(*sum + term);
    }
}

#[multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2+fma"))]
pub fn add_terms(sum: &mut LogSum, logs: &[Lanes]) {
    for (block, &log) in logs.iter().enumerate() {
        sum.add(block, log);
    }
}

#[multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2+fma"))]
pub fn total(mut sum: LogSum) -> Series {
    for (largest, sum) in sum.largest.iter_mut().zip(&sum.sum) {
        largest.set(*largest + sum.ln());
    }
    sum.largest
}

/// Replaces the log odds of an answer by its log chance, and gives one over the chance.
#[multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2+fma"))]
pub fn to_log_chances(logits: &mut [Lanes], reciprocals: &mut [Lanes]) {
    for (logit, reciprocal) in logits.iter_mut().zip(reciprocals) {
        reciprocal.set(Lanes::ONE / logit.logistic());
        logit.set(Lanes::ZERO - Loss::of(Lanes::ZERO - *logit).total());
    }
}
