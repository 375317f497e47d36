//! M8's coefficient for a covariate of automated codes, with answers simulated from its true value.

use std::collections::BTreeMap;
use std::fmt::Write;

use collabscope::Job;
use collabscope::coding::Coding;
use collabscope::covariates::Covariates;
use collabscope::findings::Evidence;
use collabscope::output::cdm::estimates::{COEFFICIENTS, CoefficientRow};
use collabscope::pipeline::{CdmFitOptions, cdm_fit};
use collabscope::stats::sample_sd;
use collabscope::table::Source;
use rand::Rng;
use rand_distr::StandardNormal;

use crate::corpus::{Corpus, generator, source};
use crate::{Measure, Result, average};

const COEFFICIENT: f64 = 0.4;
const RESIDUAL_SD: f64 = 0.3;
const INTERCEPT: f64 = -2.0;
const EFFECT: f64 = 3.0;
const ATTRIBUTES: usize = 2;
const INDIVIDUAL_ITEMS: usize = 6;
const ITEMS: usize = 14;
/// Enough for a posterior mean, since the figures are means over many fits.
const ITERATIONS: usize = 800;

/// Three covariates of DeliData or CaSiNo, from common to rare, with the codes that count.
pub fn covariates(corpus: &str) -> BTreeMap<&'static str, Vec<&'static str>> {
    BTreeMap::from(match corpus {
        "delidata" => [
            ("reasoning", vec!["NPD_REASONING"]),
            ("probing", vec!["PROBE_MODERATION", "PROBE_REASONING", "PROBE_SOLUTION"]),
            ("moderating", vec!["PROBE_MODERATION"]),
        ],
        "casino" => [
            ("needs", vec!["self-need", "other-need", "no-need"]),
            ("rapport", vec!["small-talk", "showing-empathy"]),
            ("eliciting", vec!["elicit-pref"]),
        ],
        _ => return BTreeMap::new(),
    })
}

/// The fits of each covariate. The draws take them in turn.
#[derive(Default)]
pub struct Coefficients(BTreeMap<String, Fits>);

#[derive(Default)]
struct Fits {
    human: Vec<f64>,
    corrected: Vec<f64>,
    covers: Vec<f64>,
    reliabilities: Vec<f64>,
}

fn q_matrix() -> Result<Source> {
    let attributes = (0..ATTRIBUTES).map(|attribute| format!("skill{attribute}"));
    let header = ["item".into(), "kind".into()].into_iter().chain(attributes).collect();
    let rows = (0..ITEMS).map(|item| {
        let kind = if item < INDIVIDUAL_ITEMS { "individual" } else { "teamwork" };
        let needs = (0..ATTRIBUTES).map(|at| u8::from(item % ATTRIBUTES == at).to_string());
        [format!("item{item}"), kind.into()].into_iter().chain(needs).collect()
    });
    source("q.csv", [header].into_iter().chain(rows))
}

/// A dyad's answers under M8 for each team.
fn simulate_answers(truth: &Covariates, name: &str, seed: u64) -> Result<Source> {
    let generator = &mut generator(seed, 200);
    let values: Vec<f64> = truth.columns[name].iter().flatten().copied().collect();
    let centre = average(&values);
    let sd = sample_sd(&values).value().ok_or("there is one team")?;
    let items = (0..ITEMS).map(|item| format!("item{item}"));
    let mut rows = vec![["team".into(), "player".into()].into_iter().chain(items).collect()];
    for (team, value) in truth.teams.iter().zip(values) {
        let residual: f64 = generator.sample(StandardNormal);
        let tau = COEFFICIENT * (value - centre) / sd + RESIDUAL_SD * residual;
        let mastery: [[bool; ATTRIBUTES]; 2] = generator.r#gen();
        for (member, masters) in mastery.iter().enumerate() {
            let mut row = vec![team.clone(), format!("{team}-{member}")];
            for item in 0..ITEMS {
                let attribute = item % ATTRIBUTES;
                let in_team = mastery.iter().filter(|masters| masters[attribute]).count() as f64;
                let cognition = if item < INDIVIDUAL_ITEMS { 0.0 } else { tau * in_team };
                let log_odds = INTERCEPT + EFFECT * f64::from(masters[attribute]) + cognition;
                row.push(u8::from(generator.gen_bool(1.0 / (1.0 + (-log_odds).exp()))).to_string());
            }
            rows.push(row);
        }
    }
    source("responses.csv", rows)
}

/// One covariate's columns of `covariates.csv`.
fn covariate_table(covariates: &Covariates, name: &str) -> Result<Source> {
    let error = covariates.errors.get(name);
    let header = ["", "error_sd_", "scale_sd_"].map(|prefix| format!("{prefix}{name}"));
    let rows = covariates.teams.iter().enumerate().map(|(at, team)| {
        let value = covariates.columns[name][at].unwrap_or(f64::NAN);
        let [sd, scale_sd] = error.map_or([0.0; 2], |error| [error.sd[at], error.scale_sd]);
        vec![team.clone(), value.to_string(), sd.to_string(), scale_sd.to_string()]
    });
    let header = ["team".to_owned()].into_iter().chain(header).collect();
    source("covariates.csv", [header].into_iter().chain(rows))
}

fn fit(answers: &Source, covariates: &Covariates, name: &str) -> Result<CoefficientRow> {
    let mut options = CdmFitOptions { model: Some("M8".parse()?), ..CdmFitOptions::default() };
    options.data.responses = answers.clone().into();
    options.data.q = q_matrix()?.into();
    options.data.covariates = Some(covariate_table(covariates, name)?.into());
    options.sampler.chains = 1;
    options.sampler.iterations = Some(ITERATIONS);
    let mut rows = cdm_fit(&options, &Job::default())?.records(&COEFFICIENTS)?;
    Ok(rows.pop().ok_or("the fit has no coefficient")?)
}

impl Measure for Coefficients {
    fn add(&mut self, corpus: &Corpus, draw: &Coding, seed: u64) -> Result<()> {
        let studied = draw.codebook.covariates();
        let turn = (seed as usize).checked_rem(studied.len());
        let name = &studied[turn.ok_or("this corpus has no covariates: name other measures")?].0;
        let truth = Covariates::new(&corpus.all.log, &corpus.all.codebook, &corpus.truth);
        let measured = Covariates::corrected(&Evidence::new(draw));
        let answers = simulate_answers(&truth, name, seed)?;
        let corrected = fit(&answers, &measured, name)?;
        let fits = self.0.entry(name.clone()).or_default();
        fits.human.push(fit(&answers, &truth, name)?.mean);
        fits.corrected.push(corrected.mean);
        fits.covers.push((corrected.lower..=corrected.upper).contains(&COEFFICIENT).into());
        fits.reliabilities.extend(measured.reliability(name).value());
        Ok(())
    }

    fn report(&self, _: &Corpus) -> String {
        let all = |of: fn(&Fits) -> &Vec<f64>| {
            average(&self.0.values().flat_map(of).copied().collect::<Vec<_>>())
        };
        let mut lines = format!(
            "  M8's coefficient {:.3} of the all-human fit's, coverage {:.3}\n",
            all(|fits| &fits.corrected) / all(|fits| &fits.human),
            all(|fits| &fits.covers),
        );
        for (name, fits) in &self.0 {
            let _ = writeln!(
                lines,
                "    {name:22} {:.2} of the all-human {:.2}, coverage {:.2}, reliability {:.2}",
                average(&fits.corrected) / average(&fits.human),
                average(&fits.human),
                average(&fits.covers),
                average(&fits.reliabilities),
            );
        }
        lines
    }
}
