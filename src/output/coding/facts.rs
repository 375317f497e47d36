//! What `summary.json` says of the part `coding`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::coder::{About, Method};
use crate::coding::{Coding, View};
use crate::embed::{EncoderKind, ModelRef};
use crate::error::counted;
use crate::log::{Draw, Symbol};

const STARTER_NOTE: &str = "The starter coder coded the chats. It learnt from model-written, \
    model-labelled chats, not from real students. Before you publish, check it against your own \
    codes: `collabscope review` draws a blind sample.";

/// Where the chats' automated codes came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CoderSource {
    /// The built-in coder.
    Starter,
    /// A coder of the user's.
    File,
    /// A coder trained on the log's own human codes.
    Trained,
    /// A column of the log, which another coder filled.
    Predicted,
    /// There are none: people coded every chat, or there are no chats.
    None,
}

impl CoderSource {
    /// Why a chat has its automated code, if no coder of ours gives a reason.
    pub(super) fn reason(self) -> Option<&'static str> {
        match self {
            Self::Starter | Self::File | Self::Trained => None,
            Self::Predicted => Some("another coder's label"),
            Self::None => Some("the human code: no coder was used"),
        }
    }
}

/// A pretrained model.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ModelName {
    /// Its name, without any folder.
    pub name: String,
    /// The hash of its files.
    pub sha256: String,
}

/// The coder. Only the source and the note apply if it is none of ours.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CoderSettings {
    /// Where it came from.
    pub source: CoderSource,
    /// Its method.
    pub method: Option<Method>,
    /// The neighbours that vote.
    pub k: usize,
    /// The coded chats that it learnt from.
    pub training_chats: usize,
    /// The teams that they came from.
    pub training_teams: usize,
    /// Its maker's own words about it.
    pub description: String,
    /// Its pretrained word vectors.
    pub vectors: Option<ModelName>,
    /// Its sentence encoder.
    pub encoder: Option<ModelName>,
    /// Whether that encoder was trained further.
    #[serde(default)]
    pub fine_tuned: bool,
    /// Whether a recurrent network gives a second opinion.
    #[serde(default)]
    pub recurrent: bool,
    /// Whether it also learnt from uncoded chats, with codes that it guessed for them.
    #[serde(default)]
    pub self_trained: bool,
    /// Whether it also learnt from another coder's labels.
    #[serde(default)]
    pub stacked_on_labels: bool,
    /// A sentence on it.
    pub note: String,
}

impl CoderSettings {
    /// The settings when another coder's labels are the automated codes.
    pub fn predicted() -> Self {
        let note = "The automated codes are another coder's labels, from a column of the log.";
        Self::not_ours(CoderSource::Predicted, note)
    }

    /// The settings when a log of so many chats needs no coder.
    pub fn none(chats: usize) -> Self {
        let note = match chats {
            0 => "There are no chats, so no coder was needed.",
            _ => "People coded every chat, so no coder was needed.",
        };
        Self::not_ours(CoderSource::None, note)
    }

    fn not_ours(source: CoderSource, note: &str) -> Self {
        Self {
            source,
            method: None,
            k: 0,
            training_chats: 0,
            training_teams: 0,
            description: String::new(),
            vectors: None,
            encoder: None,
            fine_tuned: false,
            recurrent: false,
            self_trained: false,
            stacked_on_labels: false,
            note: note.to_owned(),
        }
    }

    /// The settings of one of our coders.
    pub fn of(source: CoderSource, about: &About) -> Self {
        let About { method, chats, .. } = about;
        let name =
            |model: &ModelRef| ModelName { name: model.name(), sha256: model.sha256.clone() };
        Self {
            source,
            method: Some(*method),
            k: about.k,
            training_chats: *chats,
            training_teams: about.teams,
            description: about.description.clone(),
            vectors: about.vectors.as_ref().map(name),
            encoder: about.encoder.as_ref().map(name),
            fine_tuned: about.encoder_kind == EncoderKind::FineTuned,
            recurrent: about.recurrent,
            self_trained: about.self_trained,
            stacked_on_labels: about.stacked_on_labels,
            note: match source {
                CoderSource::Starter => STARTER_NOTE.to_owned(),
                CoderSource::File => {
                    format!("Your {method} coder, trained on {chats} chats, coded the chats.")
                }
                _ => format!("A {method} coder was trained on the {chats} chats with human codes."),
            },
        }
    }
}

/// The settings of the part `coding`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CodingSettings {
    /// The scheme's name.
    pub scheme: String,
    /// Whether a chat may have several codes, or none.
    #[serde(default)]
    pub several_codes: bool,
    /// The coder.
    pub coder: CoderSettings,
}

/// What became of the input's rows.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RowFacts {
    /// The rows read.
    pub total: usize,
    /// Those that were coded.
    pub coded: usize,
    /// The others, by the reason for leaving them out.
    pub left_out: BTreeMap<String, usize>,
}

/// The facts of the part `coding`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CodingFacts {
    /// What became of the input's rows.
    pub rows: RowFacts,
    /// The number of teams.
    pub teams: usize,
    /// The number of players.
    pub players: usize,
    /// The number of chats.
    pub chats: usize,
    /// The number of actions.
    pub actions: usize,
    /// The events that have a settled human code.
    pub human_coded_events: usize,
    /// The chats among them.
    pub human_coded_chats: usize,
    /// The coder's mean confidence in a chat's code.
    pub mean_confidence: Option<f64>,
    /// The chats that people coded as a blind random sample.
    #[serde(default)]
    pub blind_chats: usize,
    /// Whether those have unequal weights.
    #[serde(default)]
    pub is_stratified: bool,
    /// The chats that they coded only because the coder doubted them.
    #[serde(default)]
    pub doubtful_chats: usize,
    /// The speakers who are no members of their teams, and whose events none of the above counts.
    #[serde(default)]
    pub excluded_players: usize,
    /// Whether times measure time, and not only order. Release 0.1.0 did not say.
    #[serde(default)]
    pub has_durations: Option<bool>,
}

impl CodingFacts {
    pub(super) fn of(coding: &Coding, source: CoderSource) -> Self {
        let Coding { log, human, .. } = coding;
        let counted = || (0..log.events.len()).filter(|&event| coding.is_counted(event));
        let is_chat = |&event: &usize| log.events[event].kind == Symbol::CHAT;
        let is_coded = |&event: &usize| human.settled()[event].is_some();
        let chats = counted().filter(is_chat).count();
        let blind_weights: Vec<f64> =
            human.coded().filter_map(|(_, code)| code.draw.weight()).collect();
        let members = log.members().len();
        Self {
            rows: RowFacts {
                total: log.rows.total,
                coded: log.rows.coded,
                left_out: log.rows.left_out.clone(),
            },
            teams: log.teams.len(),
            players: members,
            chats,
            actions: counted().count() - chats,
            human_coded_events: counted().filter(is_coded).count(),
            human_coded_chats: counted().filter(is_chat).filter(is_coded).count(),
            excluded_players: log.players.len() - members,
            has_durations: Some(log.has_durations()),
            mean_confidence: coding.mean_confidence().filter(|_| source.reason().is_none()),
            blind_chats: blind_weights.len(),
            is_stratified: blind_weights.iter().any(|&weight| weight != blind_weights[0]),
            doubtful_chats: human.coded().filter(|(_, code)| code.draw == Draw::Doubtful).count(),
        }
    }

    /// Lines for a terminal.
    pub(super) fn summary(&self, coder: &CoderSettings, view: View) -> String {
        let Self { rows, teams, players, chats, actions, human_coded_events, .. } = self;
        let left_out = rows.total - rows.coded;
        let why = if left_out > 0 { "; summary.json says why" } else { "" };
        let mut lines = format!(
            "Coded {} and {} of {} in {}. {left_out} of {} rows were left out{why}.\n{}\n",
            counted(*chats, "chat"),
            counted(*actions, "action"),
            counted(*players, "player"),
            counted(*teams, "team"),
            rows.total,
            coder.note,
        );
        if view == View::Final && *human_coded_events > 0 && coder.source != CoderSource::None {
            lines += &format!(
                "{human_coded_events} events have a human code, which overrides the automated one \
                 in all that follows.\n"
            );
        }
        lines
    }
}
