//! Finds a pretrained model's files, on disk or by its Hugging Face name, and identifies them.

use std::path::{Path, PathBuf};

use super::encoders::{external_weights, has_known_layers};
use super::files::{ModelFiles, ModelRef};
use super::hashed::HashedFile;
use super::hub::{self, Repository};
use super::kind::{CONFIG_FILE, EncoderKind, ModelKind, WEIGHTS_FILE};
use super::name::{HubName, is_plain};
use super::pooling::{Pooling, SETTINGS_FILE};
use crate::error::{Error, Place, Result, quoted};
use crate::job::Monitor;
use crate::table::sha256;

/// Where a model's files are.
enum Store<'a> {
    /// A folder, or the one file of word vectors.
    Disk(PathBuf),
    Hub(Repository<'a>),
}

impl<'a> Store<'a> {
    fn on_disk(path: &Path) -> Result<Self> {
        Ok(Self::Disk(path.canonicalize().map_err(Error::reading(path))?))
    }

    fn anywhere(option: &str, source: &'a str, monitor: &'a dyn Monitor) -> Result<Self> {
        if Path::new(source).exists() {
            return Self::on_disk(Path::new(source));
        }
        let Some(name) = HubName::parse(source) else {
            return Err(Place::file(source).error(
                "there is no such file or folder",
                format!(
                    "Give {option} a path that exists, or a Hugging Face name such as owner/model. \
                     Write hf://owner/model if a folder here is called like the owner."
                ),
            ));
        };
        Repository::open(name, monitor).map(Self::Hub)
    }

    /// Whether it has the weights of a model whose layers can be run one by one.
    fn has_layers(&mut self) -> Result<bool> {
        let is_known = self.file(CONFIG_FILE)?.is_some_and(|it| has_known_layers(&it.path));
        Ok(is_known && self.file(WEIGHTS_FILE)?.is_some())
    }

    fn file(&mut self, name: &str) -> Result<Option<HashedFile>> {
        match self {
            Self::Hub(repository) => repository.file(name),
            Self::Disk(path) => {
                let path = path.join(name);
                path.is_file().then(|| HashedFile::new(path)).transpose()
            }
        }
    }

    /// The name and the file of the first of `places` that there is.
    fn first_of<'p>(
        &mut self,
        places: &[&'p str],
        kind: ModelKind,
    ) -> Result<(&'p str, HashedFile)> {
        for place in places {
            if let Some(file) = self.file(place)? {
                return Ok((place, file));
            }
        }
        let wanted = places.join(" or ");
        Err(match self {
            Self::Hub(repository) => repository.lacks(&wanted, kind.advice()),
            Self::Disk(path) => Place::file(path.display()).error(
                format!("there is no {wanted} here"),
                format!("{} A folder must be laid out like its repository.", kind.advice()),
            ),
        })
    }

    fn gather(mut self, kind: ModelKind) -> Result<Found> {
        let mut main = Vec::new();
        let mut names = Vec::new();
        match &self {
            Self::Disk(path) if kind == ModelKind::Vectors && !path.is_dir() => {
                main.push(HashedFile::new(path.clone())?);
            }
            _ => {
                for places in kind.files() {
                    let (name, file) = self.first_of(places, kind)?;
                    names.push(name);
                    main.push(file);
                }
            }
        }
        let mut hashes: Vec<String> = main.iter().map(|file| file.sha256.clone()).collect();
        let of_main_files = combined(&hashes);
        let mut pooling = vec![Pooling::Mean];
        if kind == ModelKind::ONNX {
            hashes.extend(self.external_hashes(names[0], &main[0].path)?);
            if let Some(modes) = self.pooling()?.filter(|modes| *modes != pooling) {
                hashes.extend(modes.iter().map(|mode| mode.name().to_owned()));
                pooling = modes;
            }
        }
        let (source, revision) = match &self {
            Self::Disk(path) => (path.display().to_string(), None),
            Self::Hub(repository) => (repository.name().to_owned(), repository.commit()),
        };
        let reference = ModelRef { source, revision, sha256: combined(&hashes) };
        let paths = main.into_iter().map(|file| file.path).collect();
        Ok(Found { files: ModelFiles { reference, paths, pooling }, of_main_files })
    }

    /// Those of the files beside the ONNX `network` at `path` in which it keeps weights.
    fn external_hashes(&mut self, network: &str, path: &Path) -> Result<Vec<String>> {
        let folder = network.trim_end_matches(|c| c != '/');
        let names = external_weights(path).into_iter().filter(|name| is_plain(name));
        let files = names.map(|name| {
            Ok(self.first_of(&[&format!("{folder}{name}")], ModelKind::ONNX)?.1.sha256)
        });
        files.collect()
    }

    fn pooling(&mut self) -> Result<Option<Vec<Pooling>>> {
        let Some(HashedFile { path, .. }) = self.file(SETTINGS_FILE)? else { return Ok(None) };
        let modes = Pooling::modes(&std::fs::read(&path).map_err(Error::reading(&path))?);
        modes.map(Some).ok_or_else(|| {
            Place::file(path.display()).error(
                "this names no known way of pooling",
                "Use an encoder that pools by the mean, the maximum, or its first or last token.",
            )
        })
    }
}

fn combined(hashes: &[String]) -> String {
    if let [only] = hashes { only.clone() } else { sha256(hashes.concat().as_bytes()) }
}

struct Found {
    files: ModelFiles,
    /// Its hash without external weights or pooling, which is all that format 1 recorded.
    of_main_files: String,
}

impl Found {
    /// The files as the coder that `needs` them used them, if these are they.
    fn for_coder(self, needs: &ModelRef) -> Option<ModelFiles> {
        if self.files.reference.sha256 == needs.sha256 {
            return Some(self.files);
        }
        let pooling = vec![Pooling::Mean];
        (self.of_main_files == needs.sha256).then_some(ModelFiles { pooling, ..self.files })
    }
}

fn on_disk(kind: ModelKind, path: &Path) -> Result<Found> {
    Store::on_disk(path)?.gather(kind)
}

fn on_hub(kind: ModelKind, name: HubName, monitor: &dyn Monitor) -> Result<Found> {
    Store::Hub(Repository::open(name, monitor)?).gather(kind)
}

fn anywhere(kind: ModelKind, source: &str, monitor: &dyn Monitor) -> Result<Found> {
    Store::anywhere(kind.option(), source, monitor)?.gather(kind)
}

/// A model that a coder recorded by name: from the cache of release 0.1.0, or at its revision, or,
/// since a mirror may hold only that, at its main branch.
fn as_recorded(
    kind: ModelKind,
    name: HubName,
    needs: &ModelRef,
    monitor: &dyn Monitor,
) -> Result<Option<ModelFiles>> {
    let cached = hub::earlier_cache(name.repository).and_then(|folder| on_disk(kind, &folder).ok());
    if let Some(files) = cached.and_then(|found| found.for_coder(needs)) {
        return Ok(Some(files));
    }
    match on_hub(kind, name, monitor) {
        Ok(found) => Ok(found.for_coder(needs)),
        Err(error) if name.revision.is_none() => Err(error),
        Err(error) => {
            let latest = on_hub(kind, HubName { revision: None, ..name }, monitor).ok();
            latest.and_then(|found| found.for_coder(needs)).map(Some).ok_or(error)
        }
    }
}

impl ModelFiles {
    /// Finds a file or folder or, if there is none and `source` is like `owner/name`, that model.
    pub fn find(kind: ModelKind, source: &str, monitor: &dyn Monitor) -> Result<Self> {
        anywhere(kind, source, monitor).map(|found| found.files)
    }

    /// Finds an encoder likewise, for the best use that its files allow.
    pub fn find_encoder(
        source: &str,
        to_fine_tune: bool,
        monitor: &dyn Monitor,
    ) -> Result<(Self, EncoderKind)> {
        let mut store = Store::anywhere(ModelKind::ONNX.option(), source, monitor)?;
        let kind = match to_fine_tune {
            true => EncoderKind::FineTuned,
            false if store.has_layers()? => EncoderKind::Layers,
            false => EncoderKind::Onnx,
        };
        Ok((store.gather(ModelKind::Encoder(kind))?.files, kind))
    }

    /// The model that a coder `needs`, from where the user now says or else from where it was.
    /// Any other is refused.
    pub fn matching(
        kind: ModelKind,
        needs: Option<&ModelRef>,
        given: Option<&str>,
        monitor: &dyn Monitor,
    ) -> Result<Option<Self>> {
        let option = kind.option();
        let needs = match (needs, given) {
            (Some(needs), _) => needs,
            (None, None) => return Ok(None),
            (None, Some(_)) => {
                let problem = format!("this coder was not trained with {option}");
                return Err(Error::data(
                    problem,
                    "Leave the option out, or train a coder with it.",
                ));
            }
        };
        let name = quoted(&needs.name());
        let remedy =
            format!("Give {option} the model that it was trained with, or train it again.");
        let elsewhere = given.filter(|given| *given != needs.source || Path::new(given).exists());
        let files = match (elsewhere, HubName::recorded(&needs.source, needs.revision.as_deref())) {
            (Some(source), _) => anywhere(kind, source, monitor)?.for_coder(needs),
            (None, _) if Path::new(&needs.source).exists() => {
                on_disk(kind, Path::new(&needs.source))?.for_coder(needs)
            }
            (None, Some(name)) => as_recorded(kind, name, needs, monitor)?,
            (None, None) => {
                let problem =
                    format!("this coder needs the model {name}, which is not where it was");
                return Err(Error::data(problem, remedy));
            }
        };
        files.map(Some).ok_or_else(|| {
            let problem = format!("this is a different model from the coder's, which is {name}");
            Place::file(given.map_or_else(|| needs.name(), str::to_owned)).error(problem, remedy)
        })
    }
}
