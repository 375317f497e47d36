//! A trained coder, and applying it.

use rustc_hash::FxHashSet;

use super::about::{About, Method};
use super::features::{Featuriser, NGrams};
use super::memory::Memory;
use super::model::Model;
use super::predictions::{Predictions, chat_codes};
use super::pretrained::{Resources, encode, pretrained_vectors};
use super::transcript::{Transcript, outside_labels};
use super::voters::CHUNK;
use crate::codebook::Codebook;
use crate::embed::{ModelFiles, ModelKind, WordVectors};
use crate::error::{Error, Result, listed};
use crate::job::Monitor;
use crate::log::Log;
use crate::text::{Additions, Chats, Detail, Language, Languages, Lexicon, Rules, letters};
use crate::warning::{Warning, WarningKind};

/// A trained chat coder.
#[derive(Debug, Clone)]
pub struct Coder {
    pub(super) about: About,
    pub(super) codebook: Codebook,
    pub(super) lexicon: Additions,
    pub(super) rules: Rules,
    /// Empty, but for its width, if the vectors are pretrained.
    pub(super) vectors: WordVectors,
    pub(super) ngrams: Option<NGrams>,
    pub(super) model: Model,
    pub(super) memory: Memory,
    pub(super) is_starter: bool,
}

/// How alike two chats must be for a coder to see no difference.
pub(super) fn detail(method: Option<Method>, has_encoder: bool) -> Detail {
    match method {
        Some(Method::Knn) => Detail::Words,
        _ if has_encoder => Detail::Typed,
        _ => Detail::Marks,
    }
}

impl Coder {
    /// What it is and how it was made.
    pub fn about(&self) -> &About {
        &self.about
    }

    /// Its scheme.
    pub fn codebook(&self) -> &Codebook {
        &self.codebook
    }

    /// The same coder, with its maker's own words about it.
    pub fn described(mut self, description: &str) -> Self {
        self.about.description = description.to_owned();
        self
    }

    /// The same coder under other action rules or covariates. The codebook must have its chat
    /// codes, in order, and as many to a chat.
    pub fn with_codebook(self, codebook: Codebook) -> Result<Self> {
        if codebook.chat_labels() != self.codebook.chat_labels() {
            let codes = listed(self.codebook.chat_labels());
            return Err(Error::data(
                format!("the codebook's chat codes are not the coder's, which are {codes}"),
                "List the same chat codes in the same order, or train a coder with this codebook.",
            ));
        }
        let several = self.codebook.allows_several();
        if codebook.allows_several() != several {
            let gives = if several { "any number of codes" } else { "exactly one code" };
            return Err(Error::data(
                format!("the coder gives a chat {gives}, and the codebook does not"),
                format!(
                    "Put `several_codes = {several}` in the codebook, or train a coder with it."
                ),
            ));
        }
        Ok(Self { codebook, ..self })
    }

    /// The same coder, for sharing: without the text of its examples or the folders of its models.
    pub fn without_text(mut self) -> Self {
        self.model.forget_text();
        for model in [&mut self.about.vectors, &mut self.about.encoder].into_iter().flatten() {
            model.source = model.name();
        }
        self
    }

    /// Whether all its parts fit together, so that a damaged file cannot cause a panic.
    pub(super) fn is_sound(&self) -> bool {
        self.vectors.is_sound()
            && self.vectors.dimensions() == self.model.voters.examples.dimensions()
            && self.model.is_sound(self.ngrams.as_ref(), chat_codes(&self.codebook).len())
    }

    /// For each event of `log`, whether it is a chat that this coder learnt from, and so no test.
    pub fn trained_on(&self, log: &Log) -> Vec<bool> {
        match &self.memory {
            Memory::Conversations(conversations) => conversations.recognise(log),
            Memory::Fingerprints(fingerprints) => {
                let chats =
                    Chats::under(log, &Lexicon::new(&self.lexicon), Detail::Words, self.rules);
                fingerprints.recognise(log, &chats, &self.are_examples(log, &chats))
            }
        }
    }

    /// For each turn, whether it has the words of an example, if that can be told: by its vector,
    /// or by its text if the vectors are pretrained, and so not at hand.
    fn are_examples(&self, log: &Log, chats: &Chats) -> Vec<Option<bool>> {
        /// Half precision moves a vector by less than this, but can reorder so many neighbours.
        const ROUNDING: f32 = 2e-3;
        const CLOSEST: usize = 16;
        let examples = &self.model.voters.examples;
        if self.about.vectors.is_some() {
            let texts: FxHashSet<String> = examples.texts.iter().map(|it| letters(it)).collect();
            let typed = chats.turns.iter().map(|it| log.text(log.events[it.event as usize].text));
            return typed
                .map(|it| (!texts.is_empty()).then(|| texts.contains(&letters(it))))
                .collect();
        }
        let stored = examples.vectors.to_rows();
        let mut of_forms = Vec::new();
        for forms in chats.forms.chunks(CHUNK) {
            let means: Vec<_> = forms.iter().map(|form| self.vectors.mean(form.words())).collect();
            let means: Vec<Option<&[f32]>> = means.iter().map(Option::as_deref).collect();
            let nearest = examples.nearest(&means, CLOSEST);
            for (form, (mean, nearest)) in forms.iter().zip(means.iter().zip(nearest)) {
                let is_same = nearest.iter().any(|near| {
                    let pairs = stored.row(near.example as usize).iter().zip(mean.unwrap_or(&[]));
                    pairs.map(|(a, b)| (a - b).powi(2)).sum::<f32>() < ROUNDING.powi(2)
                });
                of_forms.push(form.words().next().map(|_| is_same));
            }
        }
        chats.turns.iter().map(|turn| of_forms[turn.form as usize]).collect()
    }

    /// Whether it will code `log`. The starter refuses a log that is not in English.
    pub fn suits(&self, log: &Log) -> bool {
        let lexicon = Lexicon::new(&self.lexicon);
        self.check_language(&Languages::of(log, &lexicon, Language::English)).is_ok()
    }

    fn check_language(&self, languages: &Languages) -> Result<()> {
        match languages.foreign.as_ref().filter(|foreign| self.is_starter && foreign.is_much) {
            None => Ok(()),
            Some(foreign) => Err(Error::data(
                format!("the starter coder knows only English, and {foreign}"),
                "Code a sample by hand, and a coder is trained on it, in any language: \
                 `collabscope review LOG --blind 300 --out DIR` draws the sheet. Or give a coder \
                 of your own with --coder, or another coder's labels with --predicted-column.",
            )),
        }
    }

    /// What the user should know about its codes for `chats`, which [`Coder::code`] gave.
    pub fn warnings(&self, chats: &Chats) -> Vec<Warning> {
        let is_english = self.rules == Rules::ByLanguage { in_doubt: Language::English };
        let foreign = chats.languages.foreign.iter().filter(|_| is_english);
        let warnings = foreign.map(|foreign| {
            WarningKind::SuspectInput.warning(format!(
                "The coder learnt from a log in English, and {foreign}. Check their codes by hand."
            ))
        });
        warnings.collect()
    }

    /// Codes every chat of `log`. A model in `resources` must be the one that it was trained with.
    pub fn code(
        &self,
        log: &Log,
        resources: &Resources,
        monitor: &dyn Monitor,
    ) -> Result<(Chats, Predictions)> {
        let About { vectors, encoder, encoder_kind, method, stacked_on_labels, .. } = &self.about;
        let mut additions = self.lexicon.clone();
        additions.extend(&resources.lexicon);
        let detail = detail(Some(*method), encoder.is_some());
        let chats = Chats::under(log, &Lexicon::new(&additions), detail, self.rules);
        self.check_language(&chats.languages)?;
        let outside =
            stacked_on_labels.then(|| outside_labels(log, &chats, &self.codebook)).transpose()?;

        let kind = ModelKind::Encoder(*encoder_kind);
        let given = resources.vectors.as_deref();
        let vectors = ModelFiles::matching(ModelKind::Vectors, vectors.as_ref(), given, monitor)?;
        let given = resources.encoder.as_deref();
        let encoder = ModelFiles::matching(kind, encoder.as_ref(), given, monitor)?;
        let pretrained = vectors.map(|files| pretrained_vectors(&files, &chats)).transpose()?;
        let encoded =
            encoder.map(|files| encode(&files, *encoder_kind, log, &chats, monitor)).transpose()?;
        let vectors = pretrained.as_ref().unwrap_or(&self.vectors);
        let featuriser = Featuriser::new(&chats, vectors, self.ngrams.as_ref(), encoded.as_ref());
        let first = featuriser.features((0..chats.forms.len() as u32).take(1));
        if !first.iter().all(|features| self.model.takes(features)) {
            let problem = "the coder does not fit its own models";
            return Err(Error::data(problem, "Train the coder again."));
        }

        let transcript = Transcript { log, chats: &chats, outside_labels: outside.as_ref() };
        let mut predictions = Predictions::none(&self.codebook, chats.turns.len());
        self.model.predict_missing(transcript, &featuriser, &mut predictions);
        Ok((chats, predictions))
    }
}
