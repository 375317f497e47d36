//! Finds the items whose answers point to other attributes than the Q-matrix gives them.
//!
//! An item's answers are regressed on the mastery that all the *other* answers imply, once for its
//! row of the Q-matrix and once for each row nearby. Rows are compared by marginal likelihood, with
//! effects expected to be like those of the other items. That expectation is what tells a needless
//! attribute from one whose effect is merely uncertain.

use rayon::prelude::*;

use super::evidence::{Observation, Regression};
use crate::cdm::fit::Fit;
use crate::cdm::model::Base;
use crate::cdm::numeric::log_sum_exp;
use crate::cdm::priors::Normal;
use crate::cdm::problem::{Draw, Problem};
use crate::cdm::qmatrix::{Kind, MAX_ATTRIBUTES, Pattern};
use crate::job::checkpoint;
use crate::nn::add_scaled;
use crate::stats::quantile;

/// The Bayes factor at which another row is suggested.
const CONVINCING: f64 = 10.0;
/// The Bayes factor that each further change to a suggestion must add.
const WORTH_A_CHANGE: f64 = 3.0;
/// In a large study a trifling effect is convincing too. So a row that adds an attribute must also
/// gain this much in log evidence per answer.
const LEAST_GAIN: f64 = 0.005;
const DRAWS: usize = 256;
/// Of a larger study, evenly spaced teams with about this many players are used.
const MOST_PLAYERS: usize = 3000;
/// The prior of an intercept or effect before the other items are consulted.
const VAGUE: Normal = Normal { mean: 0.0, variance: 9.0 };
/// The prior chance that an item's effects are unlike the others', though its row is right.
const UNUSUAL: f64 = 0.05;
/// The least variance of effects between items.
const LEAST_VARIANCE: f64 = 0.3;
/// The least variance of intercepts.
const LEAST_INTERCEPT_VARIANCE: f64 = 0.5;
/// Effects are expected to be like those of the same kind of item, if there are this many.
const FEWEST_OF_A_KIND: usize = 5;
/// The median absolute deviation of a normal variable, in SDs.
const NORMAL_MAD: f64 = 0.6745;

/// An item whose answers point to other attributes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Suggestion {
    /// The item's position.
    pub item: usize,
    /// The attributes that its answers point to.
    pub suggested: Pattern,
    /// The natural log of the Bayes factor for them, against those that the Q-matrix gives.
    pub log_bayes_factor: f64,
    /// The answers on which that rests.
    pub answers: usize,
}

/// One answer, with what all the other answers say of whoever gave it.
#[derive(Clone, Default)]
struct Respondent {
    item: usize,
    correct: bool,
    weight: f64,
    /// For each attribute, the expected masters whose effects enter the answer.
    masters: [f32; MAX_ATTRIBUTES],
    /// For each attribute, the expected team cognition.
    cognitions: [f32; MAX_ATTRIBUTES],
}

/// What one draw says of a team, by attribute.
struct TeamState {
    members: Vec<[f32; MAX_ATTRIBUTES]>,
    pooled: [f32; MAX_ATTRIBUTES],
    /// The mastery of the member whose answer is shared.
    influential: [f32; MAX_ATTRIBUTES],
    cognitions: [f32; MAX_ATTRIBUTES],
    sharing: f32,
}

impl TeamState {
    fn new(problem: &Problem, draw: Draw, team: usize) -> Self {
        let players = problem.responses().teams()[team].members.clone();
        let patterns = &draw.patterns[players.clone()];
        let tau = problem.tau(draw.values, team) as f32;
        let mut state = Self {
            members: Vec::with_capacity(players.len()),
            pooled: [0.0; MAX_ATTRIBUTES],
            influential: [0.0; MAX_ATTRIBUTES],
            cognitions: problem.multipliers(patterns).map(|multiplier| tau * multiplier as f32),
            sharing: draw.values[problem.layout.sharing.clone()].first().copied().unwrap_or(0.0),
        };
        let influences = &draw.values[problem.layout.influence.clone()];
        for (player, &pattern) in players.zip(patterns) {
            let mut mastery = [0.0; MAX_ATTRIBUTES];
            problem.q().attributes_in(pattern).for_each(|attribute| mastery[attribute] = 1.0);
            add_scaled(&mut state.pooled, 1.0, &mastery);
            add_scaled(
                &mut state.influential,
                influences.get(player).copied().unwrap_or(0.0),
                &mastery,
            );
            state.members.push(mastery);
        }
        state
    }
}

/// A team's answers. Weighting each draw by one over an answer's chance leaves that answer out.
fn respondents(problem: &Problem, draws: &[Draw], team: usize) -> Vec<Respondent> {
    checkpoint();
    let members = &problem.responses().teams()[team];
    let answers = problem.team_answers(members);
    let mut respondents = vec![Respondent::default(); answers.len()];
    let mut chances = Vec::new();
    let mut mean_sharing = 0.0;
    for &draw in draws {
        let state = TeamState::new(problem, draw, team);
        mean_sharing += f64::from(state.sharing) / draws.len() as f64;
        problem.team_chances(draw, team, &mut chances);
        for (&(member, item, correct), sums) in answers.iter().zip(&mut respondents) {
            let equation = &problem.equations[item];
            let chance = chances[member * problem.equations.len() + item];
            let weight = 1.0 / (if correct { chance } else { 1.0 - chance }).max(1e-6) as f32;
            let masters = if equation.is_pooled { &state.pooled } else { &state.members[member] };
            sums.weight += f64::from(weight);
            add_scaled(&mut sums.masters, weight, masters);
            if equation.is_shared {
                add_scaled(&mut sums.masters, -weight * state.sharing, masters);
                add_scaled(&mut sums.masters, weight * state.sharing, &state.influential);
            }
            if equation.has_tau {
                add_scaled(&mut sums.cognitions, weight, &state.cognitions);
            }
        }
    }
    let finished = answers.iter().zip(respondents).map(|(&(_, item, correct), sums)| {
        let equation = &problem.equations[item];
        let is_repeated = equation.is_shared && !equation.is_pooled;
        let repeats =
            if is_repeated { mean_sharing * (members.members.len() - 1) as f64 } else { 0.0 };
        Respondent {
            item,
            correct,
            weight: 1.0 / (1.0 + repeats),
            masters: sums.masters.map(|sum| sum / sums.weight as f32),
            cognitions: sums.cognitions.map(|sum| sum / sums.weight as f32),
        }
    });
    finished.collect()
}

/// The answers to one item.
struct ItemAnswers<'a> {
    problem: &'a Problem,
    item: usize,
    respondents: Vec<Respondent>,
}

/// An item's effects under the [`VAGUE`] prior.
struct Effects {
    kind: Kind,
    log_evidence: f64,
    intercept: f64,
    estimates: Vec<f64>,
    variances: Vec<f64>,
}

/// What the items' effects are like.
#[derive(Clone, Copy)]
struct Typical {
    intercept: Normal,
    /// The sum of an item's effects, which its attributes share.
    total: f64,
    /// The variance of an effect about its share.
    variance: f64,
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    quantile(&values, 0.5)
}

impl Typical {
    /// By medians, since some rows are wrong. `all` is not empty.
    fn of(all: &[&Effects], kind: Kind) -> Self {
        let mut items: Vec<&Effects> =
            all.iter().copied().filter(|item| item.kind == kind).collect();
        if items.len() < FEWEST_OF_A_KIND {
            items = all.to_vec();
        }
        let total = median(items.iter().map(|item| item.estimates.iter().sum()));
        let deviations = items.iter().flat_map(|item| {
            item.estimates.iter().map(|effect| (effect - total / item.estimates.len() as f64).abs())
        });
        let noise = median(items.iter().flat_map(|item| item.variances.iter().copied()));
        let variance = (median(deviations) / NORMAL_MAD).powi(2) - noise;
        let mean = median(items.iter().map(|item| item.intercept));
        let spread = median(items.iter().map(|item| (item.intercept - mean).abs())) / NORMAL_MAD;
        let intercept = Normal { mean, variance: spread.powi(2).max(LEAST_INTERCEPT_VARIANCE) };
        Self { intercept, total, variance: variance.max(LEAST_VARIANCE) }
    }
}

impl ItemAnswers<'_> {
    fn stated(&self) -> Pattern {
        self.problem.equations[self.item].needs
    }

    /// DINA has one effect. The other bases are examined by their main effects.
    fn effect_count(&self, needs: Pattern) -> usize {
        if self.problem.model().base == Base::Dina { 1 } else { needs.count_ones() as usize }
    }

    fn regression(&self, needs: Pattern) -> Regression {
        let attributes: Vec<usize> = self.problem.q().attributes_in(needs).collect();
        let mut regression = Regression::default();
        for respondent in &self.respondents {
            let masters = attributes.iter().map(|&at| f64::from(respondent.masters[at]));
            regression.predictors.push(1.0);
            match self.effect_count(needs) {
                1 => regression.predictors.push(masters.product()),
                _ => regression.predictors.extend(masters),
            }
            regression.answers.push(Observation {
                correct: respondent.correct,
                offset: attributes.iter().map(|&at| f64::from(respondent.cognitions[at])).sum(),
                weight: respondent.weight,
            });
        }
        regression
    }

    fn effects(&self) -> Option<Effects> {
        let priors = vec![VAGUE; 1 + self.effect_count(self.stated())];
        let evidence = self.regression(self.stated()).evidence(&priors)?;
        (!self.respondents.is_empty()).then(|| Effects {
            kind: self.problem.q().items()[self.item].kind,
            log_evidence: evidence.log,
            intercept: evidence.coefficients[0],
            estimates: evidence.coefficients[1..].to_vec(),
            variances: evidence.variances[1..].to_vec(),
        })
    }

    fn log_evidence(&self, needs: Pattern, typical: Typical) -> f64 {
        checkpoint();
        let count = self.effect_count(needs);
        let effect = Normal { mean: typical.total / count as f64, variance: typical.variance };
        let mut priors = vec![typical.intercept];
        priors.resize(1 + count, effect);
        self.regression(needs).evidence(&priors).map_or(f64::NEG_INFINITY, |evidence| evidence.log)
    }

    /// Of the rows with one attribute added, dropped or exchanged, the best and its log evidence.
    /// Of equals, it is the highest pattern.
    fn best_neighbour(&self, needs: Pattern, typical: Typical) -> Option<(Pattern, f64)> {
        let is_neighbour = |row: &Pattern| {
            *row != needs && (row & !needs).count_ones() <= 1 && (needs & !row).count_ones() <= 1
        };
        let rows = (1..self.problem.q().pattern_count() as Pattern).filter(is_neighbour);
        rows.map(|row| (row, self.log_evidence(row, typical))).max_by(|a, b| a.1.total_cmp(&b.1))
    }

    fn suggestion(&self, effects: &Effects, typical: Typical) -> Option<Suggestion> {
        let stated = log_sum_exp(&[
            (1.0 - UNUSUAL).ln() + self.log_evidence(self.stated(), typical),
            UNUSUAL.ln() + effects.log_evidence,
        ]);
        let (mut suggested, mut best) = (self.stated(), stated);
        while let Some((row, log_evidence)) = self.best_neighbour(suggested, typical)
            && log_evidence > best + WORTH_A_CHANGE.ln()
        {
            (suggested, best) = (row, log_evidence);
        }
        let adds_attribute = suggested & !self.stated() != 0;
        let is_trifling =
            adds_attribute && best - stated < LEAST_GAIN * self.respondents.len() as f64;
        (best - stated > CONVINCING.ln() && !is_trifling).then_some(Suggestion {
            item: self.item,
            suggested,
            log_bayes_factor: best - stated,
            answers: self.respondents.len(),
        })
    }
}

/// The items whose answers point to other attributes, in the order of the Q-matrix.
pub fn suggestions(fit: &Fit) -> Vec<Suggestion> {
    let problem = fit.problem();
    if problem.is_rasch() || problem.q().attributes().len() < 2 {
        return Vec::new();
    }
    let responses = problem.responses();
    let draws = fit.thinned(DRAWS);
    let teams = (0..responses.teams().len()).into_par_iter();
    let teams = teams.step_by(responses.players().len().div_ceil(MOST_PLAYERS));
    let by_team: Vec<_> = teams.map(|team| respondents(problem, &draws, team)).collect();
    let mut items: Vec<ItemAnswers> = (0..problem.equations.len())
        .map(|item| ItemAnswers { problem, item, respondents: Vec::new() })
        .collect();
    for respondent in by_team.into_iter().flatten() {
        items[respondent.item].respondents.push(respondent);
    }
    let effects: Vec<Option<Effects>> = items.par_iter().map(ItemAnswers::effects).collect();
    let all: Vec<&Effects> = effects.iter().flatten().collect();
    let suggestions = items.par_iter().zip(&effects).filter_map(|(item, effects)| {
        let effects = effects.as_ref()?;
        item.suggestion(effects, Typical::of(&all, effects.kind))
    });
    suggestions.collect()
}
