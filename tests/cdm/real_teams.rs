//! What the paper's models get wrong on real teams: shared answers, easy items, no teamwork at all,
//! and attributes with two meanings.

use collabscope::cdm::{Design, Estimate, Fit, Priors, Problem, QMatrix, Sampling, Simulation};

use crate::common::Workdir;
use crate::data::{self, Data, assert_near, covariance, mean, number};

fn fit(model: &str, data: &Data) -> Fit {
    data::fit_under(&Priors::default(), model, data, 1600)
}

fn simulated(model: &str, sharing: f64, size: usize) -> (Data, Vec<(String, f64)>) {
    let design = Design {
        q: QMatrix::balanced(3, 15).unwrap(),
        teams: 128,
        team_sizes: vec![size],
        sharing,
        ..Design::new(model.parse().unwrap())
    };
    let simulation = Simulation::new(&design, 1).unwrap();
    let truth = simulation.truth();
    ((simulation.responses, simulation.covariates), truth)
}

/// The estimates of the parameters whose names start so.
fn estimates(fit: &Fit, prefix: &str) -> Vec<Estimate> {
    let summaries = fit.summaries().iter().filter(|(name, _)| name.starts_with(prefix));
    summaries.map(|(_, summary)| summary.estimate).collect()
}

fn true_values(truth: &[(String, f64)], prefix: &str) -> Vec<f64> {
    truth.iter().filter(|(name, _)| name.starts_with(prefix)).map(|(_, value)| *value).collect()
}

fn coverage(fit: &Fit, truth: &[(String, f64)], prefix: &str) -> f64 {
    let pairs = estimates(fit, prefix).into_iter().zip(true_values(truth, prefix));
    mean(pairs.map(|(estimate, truth)| (estimate.lower..=estimate.upper).contains(&truth).into()))
}

#[test]
fn counting_a_shared_answer_once_restores_the_coverage_of_tau() {
    let (data, truth) = simulated("M2:shared", 0.8, 3);
    let shared = fit("M2:shared", &data);
    assert!(coverage(&fit("M2", &data), &truth, "tau") < 0.8);
    assert!(coverage(&shared, &truth, "tau") > 0.88);
    assert!(coverage(&shared, &truth, "influence") > 0.88);
    assert_near(estimates(&shared, "sharing")[0].mean, 0.8, 0.04, "the chance of sharing");
    let found: Vec<f64> = estimates(&shared, "influence").iter().map(|found| found.mean).collect();
    let actual = true_values(&truth, "influence");
    let spread = (covariance(&found, &found) * covariance(&actual, &actual)).sqrt();
    assert!(covariance(&found, &actual) / spread > 0.25);
}

#[test]
fn sharing_and_sigma_reach_zero() {
    let (data, _) = simulated("M2b", 0.0, 2);
    let fit = fit("M2:shared", &data);
    assert!(estimates(&fit, "sharing")[0].upper < 0.1);
    assert!(estimates(&fit, "sigma")[0].upper < 0.15);
    assert!(estimates(&fit, "tau").iter().all(|tau| tau.mean.abs() < 1.28 * tau.sd));
}

#[test]
fn learnt_priors_find_a_guessing_chance_that_the_papers_miss() {
    let data = data::read("cdm/hard/pilot-priors");
    let guessing = |priors: Priors| {
        let intercepts = estimates(&data::fit_under(&priors, "LLM", &data, 3000), "intercept[");
        mean(intercepts.iter().map(|intercept| crate::equations::chance(true, intercept.mean)))
    };
    assert_near(guessing(Priors::default()), 0.6, 0.1, "guessing");
    assert!(guessing(Priors::paper()) < 0.35);
}

#[test]
fn the_prior_of_pi_leaves_prevalence_alone_with_many_attributes() {
    let simulation = data::simulated("LLM", 60, &[1], 8, 24);
    let masters = mean(simulation.patterns.iter().map(|pattern| f64::from(pattern & 1)));
    let data = (simulation.responses, None);
    let prevalence = |priors: Priors| -> f64 {
        let pi = estimates(&data::fit_under(&priors, "LLM", &data, 600), "pi[");
        pi.iter().skip(1).step_by(2).map(|share| share.mean).sum()
    };
    assert_near(prevalence(Priors::default()), masters, 0.07, "the prevalence");
    assert!(prevalence(Priors::paper()) < masters - 0.12);
}

#[test]
fn chains_find_both_meanings_of_an_attribute_and_stop_early() {
    let (responses, _) = data::read("cdm/hard/chains-in-two-modes");
    for (seed, priors) in (1..=4).zip([Priors::default(), Priors::paper()].iter().cycle()) {
        let problem = Problem::new(&"LLM".parse().unwrap(), &responses, None, priors).unwrap();
        let fit = Fit::new(problem, &Sampling { seed, ..Sampling::default() }, &()).unwrap();
        let convergence = fit.convergence();
        assert!(!convergence.is_reached());
        assert_eq!((fit.iterations, convergence.separate_modes.len()), (5000, 10));
    }
}

#[test]
fn sampling_in_stages_stops_soon_after_it_converges_with_the_draws_of_one_run() {
    let (responses, _) = data::reference("M2");
    let problem = Problem::new(&"M2".parse().unwrap(), &responses, None, &Priors::paper()).unwrap();
    let open_ended = Sampling { burn_in: Some(500), first_round: 50, ..Sampling::default() };
    let staged = Fit::new(problem.clone(), &open_ended, &()).unwrap();
    assert!(staged.convergence().is_reached() && staged.iterations > 600);
    let of_length = |iterations| {
        let fixed = Sampling { iterations: Some(iterations), ..open_ended };
        Fit::new(problem.clone(), &fixed, &()).unwrap()
    };
    assert_eq!(of_length(staged.iterations).summaries(), staged.summaries());
    let shorter = 500 + (staged.iterations - 500) * 3 / 4;
    assert!(!of_length(shorter).convergence().is_reached());
}

#[test]
fn a_brief_fit_under_the_other_priors_is_near_a_full_one() {
    let data = data::reference("M2");
    let brief = data::fit_under(&Priors::default(), "M2", &data, 6000).under_other_priors(&());
    let (brief, full) = (brief.unwrap(), data::fit("M2", &data, 6000));
    assert_eq!((brief.problem().priors(), brief.iterations), (&Priors::paper(), 500));
    for (brief, full) in estimates(&brief, "").into_iter().zip(estimates(&full, "")) {
        assert_near(brief.mean, full.mean, 0.4 * full.sd, "a posterior mean");
    }
}

#[test]
fn the_command_simulates_shared_answers_and_fits_them_under_either_priors() {
    let dir = Workdir::new();
    let run = |command: &str| dir.run(&command.split(' ').collect::<Vec<_>>());
    run("cdm simulate --model M2 --sharing 0.6 --teams 48 --attributes 2 --items 8 --out .");
    for (priors, prior) in [("learnt", "sigma ~ "), ("paper", "tau_variance ~ InvGamma")] {
        let printed = run(&format!(
            "cdm fit --responses responses.csv --q q.csv --model M2:shared --iterations 400 \
             --priors {priors} --out {priors}"
        ));
        assert!(printed.contains(prior), "{printed}");
        let posterior = dir.records(&format!("{priors}/posterior.csv"));
        let sharing = posterior.iter().find(|row| row["parameter"] == "sharing").unwrap();
        assert_near(number(sharing, "mean"), 0.6, 0.15, "the chance of sharing");
    }
    dir.refuses(&["cdm", "simulate", "--sharing", "40", "--out", "out"], &["from 0 to 1"]);
}
