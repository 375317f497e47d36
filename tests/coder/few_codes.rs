//! Learning from uncoded chats and from another coder's labels, and fair tests of both.

use collabscope::coder::{Folds, Predictions, Resources, TrainOptions, Trainer};
use collabscope::log::Log;
use rand::{Rng, SeedableRng};

use crate::common::{Record, Workdir, read_logs, records, training_chats};

/// A log of `rows`, with the `code` of each position and a column of `labels`.
fn log_text(rows: &[Record], code: impl Fn(usize) -> String, labels: &[String]) -> String {
    let lines = rows.iter().enumerate().map(|(at, row)| {
        let text = row["text"].replace('"', "\"\"");
        let label = labels.get(at).map_or("", String::as_str);
        format!("{},{},\"{text}\",{},{label}\n", row["team"], row["player"], code(at))
    });
    format!("team,player,text,code,other\n{}", lines.collect::<String>())
}

fn log_of(rows: &[Record], code: impl Fn(usize) -> String) -> Log {
    read_logs(&[("log.csv", &log_text(rows, code, &[]))]).unwrap()
}

fn only_if(is_coded: bool, row: &Record) -> String {
    if is_coded { row["code"].clone() } else { String::new() }
}

fn options() -> TrainOptions {
    TrainOptions { epochs: Some(30), seed: 1, ..TrainOptions::default() }
}

fn probabilities(predictions: &Predictions, turns: impl Iterator<Item = usize>) -> Vec<f32> {
    turns.flat_map(|turn| predictions.probabilities(turn).to_vec()).collect()
}

/// Some chats, in 20 teams.
fn small_teams() -> Vec<Record> {
    let mut rows = records(training_chats("a"))[..600].to_vec();
    for (at, row) in rows.iter_mut().enumerate() {
        row.insert("team".into(), format!("t{:02}", at / 30));
    }
    rows
}

#[test]
fn a_teams_own_codes_never_reach_its_predictions_through_self_training() {
    let rows = &small_teams();
    let is_first = |at: usize| rows[at]["team"] == rows[0]["team"];
    let honest = log_of(rows, |at| only_if(at % 5 == 0, &rows[at]));
    let spoilt = log_of(rows, |at| only_if(at % 5 == 0, &rows[if is_first(at) { 0 } else { at }]));
    let codebook = honest.scheme(None).unwrap();
    let options = options();
    let human = [&honest, &spoilt].map(|log| log.human_codes(&codebook).unwrap());
    let mut trainer = Trainer::new(&honest, &human[0], &codebook, &options, &()).unwrap();
    // Each of 5 or 15 folds lies within one of the five inner ones, and each of 3 straddles them.
    for count in [3, 5, 15] {
        let [before, after] = human.each_ref().map(|human| {
            trainer.set_codes(human).unwrap();
            let (predictions, about) =
                trainer.cross_validate(Folds::teams(count).unwrap()).unwrap();
            assert!(about.self_trained);
            predictions
        });
        for (rank, team) in honest.teams.iter().enumerate() {
            let [before, after] =
                [&before, &after].map(|it| probabilities(it, team.events.clone()));
            assert_eq!(
                before == after,
                rank % count == 0,
                "of {count} folds, only the others learn from the first team"
            );
        }
    }
}

#[test]
fn run_and_evaluate_take_the_same_fifteen_folds_only_where_few_chats_are_coded() {
    let dir = Workdir::new();
    let rows = &small_teams();
    for (every, folds) in [(5, "over 15 folds"), (1, "over 5 folds")] {
        dir.write("log.csv", log_text(rows, |at| only_if(at % every == 0, &rows[at]), &[]));
        let [of_run, of_evaluate] = ["run", "evaluate"].map(|verb| {
            let out = format!("{verb}{every}");
            dir.run(&[verb, "log.csv", "--epochs", "30", "--out", &out]);
            assert!(dir.read(&format!("{out}/report.html")).contains(folds), "{verb} {folds}");
            dir.json(&format!("{out}/agreement.json"))["kappa"].as_f64().unwrap()
        });
        assert_eq!(of_run, of_evaluate);
    }
}

#[test]
fn uncoded_teams_get_the_very_probabilities_of_the_saved_coder() {
    let rows = &records(training_chats("a"))[..700];
    let log = log_of(rows, |at| only_if(at < 300 && at % 2 == 0, &rows[at]));
    let codebook = log.scheme(None).unwrap();
    let options = options();
    let human = log.human_codes(&codebook).unwrap();
    let trainer = Trainer::new(&log, &human, &codebook, &options, &()).unwrap();
    let (in_run, _) = trainer.cross_validate(trainer.usual_folds()).unwrap();
    let saved = collabscope::coder::Coder::from_bytes("x", &trainer.train().0.to_bytes()).unwrap();
    let (_, applied) = saved.code(&log, &Resources::default(), &()).unwrap();
    let uncoded =
        log.teams.iter().filter(|team| team.events.clone().all(|at| human.get(at).is_none()));
    let turns = uncoded.flat_map(|team| team.events.clone());
    assert!(turns.clone().count() > 200);
    assert_eq!(probabilities(&in_run, turns.clone()), probabilities(&applied, turns));
}

#[test]
fn one_fold_cannot_be_asked_for() {
    assert!(Folds::teams(1).is_err() && Folds::teams(2).unwrap().count() == Some(2));
}

#[test]
fn good_outside_labels_are_learnt_from_and_random_ones_do_little_harm() {
    let dir = Workdir::new();
    let rows = &records(training_chats("a"))[..600];
    let rng = &mut rand_chacha::ChaCha8Rng::seed_from_u64(1);
    let mut accuracy = |right: f64, stacks: bool| {
        let mut label = |at| if rng.gen_bool(right) { at } else { rng.gen_range(0..rows.len()) };
        let labels: Vec<String> =
            (0..rows.len()).map(|at| rows[label(at)]["code"].clone()).collect();
        dir.write("log.csv", log_text(rows, |at| only_if(at % 3 == 0, &rows[at]), &labels));
        let mut train = vec!["train", "log.csv", "--epochs", "30", "--out", "x.coder"];
        train.extend(stacks.then_some("--stack-predicted"));
        let column = ["--predicted-column", "other"];
        dir.run(&[&train[..], &column].concat());
        dir.run(
            &[&["annotate", "log.csv", "--coder", "x.coder", "--out", "out"][..], &column].concat(),
        );
        let events = dir.records("out/events.csv");
        let uncoded = events.iter().filter(|event| event["human_code"].is_empty());
        let truth = |event: &Record| &rows[event["row"].parse::<usize>().unwrap() - 2]["code"];
        uncoded.filter(|event| event["code"] == *truth(event)).count() as f64 / 400.0
    };
    let [alone, with_random, with_good] =
        [(0.0, false), (0.0, true), (0.85, true)].map(|(right, stacks)| accuracy(right, stacks));
    assert!(with_good > 0.86 && with_good > alone + 0.1, "{with_good} against {alone}");
    assert!(with_random > alone - 0.05, "{with_random} against {alone}");
    let without_labels = ["annotate", "log.csv", "--coder", "x.coder", "--out", "out"];
    dir.refuses(&without_labels, &["--predicted-column"]);
}
