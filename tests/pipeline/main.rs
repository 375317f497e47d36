//! From a file to coded events: the reader, the coders, the commands and the result folder.

#[path = "../common/mod.rs"]
mod common;

mod coders;
mod codes;
mod commands;
mod file_forms;
mod folder;
mod fuzz;
mod logs;
mod models;
mod normalising;
mod privacy;
mod review;
mod stored;
mod tables;

use collabscope::log::{Log, LogReader};
use collabscope::table::Source;

/// Reads logs given as (name, text).
fn read_logs(files: &[(&str, &str)]) -> collabscope::Result<Log> {
    let mut reader = LogReader::default();
    for (name, text) in files {
        reader.add(Source::new(*name, text.as_bytes().to_vec()))?;
    }
    reader.finish()
}

/// The path of one of the starter coder's model-labelled training logs.
fn training_chats(set: &str) -> String {
    format!("{}/models/chats/set-{set}.csv", env!("CARGO_MANIFEST_DIR"))
}

/// One column of a CSV file's rows.
fn column(records: &[common::Record], name: &str) -> Vec<String> {
    records.iter().map(|record| record[name].clone()).collect()
}

/// A coded log of `teams` teams, in a toy scheme that any coder can learn.
fn toy_log(teams: usize) -> String {
    const LINES: [(&str, &str); 6] = [
        ("what is your voltage?", "ask"),
        ("my voltage is 3.2", "tell"),
        ("which resistor do you have?", "ask"),
        ("i have the 560 resistor", "tell"),
        ("hello friends", "greet"),
        ("goodbye friends", "greet"),
    ];
    let row = |team: usize, turn: usize| {
        let (text, code) = LINES[(turn + team) % LINES.len()];
        format!("t{team:02},p{},{turn},{text},{code}\n", turn % 3)
    };
    let rows: String = (0..teams).flat_map(|team| (0..12).map(move |turn| row(team, turn))).collect();
    format!("team,player,time,text,code\n{rows}")
}
