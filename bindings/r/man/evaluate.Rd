% Written by bindings/generate.py. Change the verb's options in src/pipeline/, and run that again.
\name{evaluate}
\alias{evaluate}
\title{Measure by cross-validation how far a coder trained on your codes agrees with them}
\description{
Each fold repeats all of \code{train}, the choice of method included, without its own teams'
codes. Writes agreement.json, events.csv with the out-of-fold codes, the comparison of human and
automated profiles, and a report.
}
\usage{
evaluate(
  logs,
  codes = NULL,
  code_column = NULL,
  ignore_codes = FALSE,
  predicted_column = NULL,
  team_column = NULL,
  player_column = NULL,
  time_column = NULL,
  level_column = NULL,
  event_column = NULL,
  text_column = NULL,
  team_from_file = FALSE,
  exclude_player = NULL,
  time_unit = NULL,
  same_name_teams = NULL,
  out = NULL,
  folds = NULL,
  leave_one_out = FALSE,
  curve = FALSE,
  outcomes = NULL,
  method = NULL,
  k = NULL,
  epochs = NULL,
  fine_tune = FALSE,
  stack_predicted = FALSE,
  quick = FALSE,
  codebook = NULL,
  vectors = NULL,
  encoder = NULL,
  lexicons = NULL,
  profile_method = "ward",
  clusters = NULL,
  cluster_rule = NULL,
  reference = NULL,
  own_scale = FALSE,
  resamples = 200,
  seed = 1,
  threads = NULL,
  anonymise = FALSE,
  key = NULL,
  date_order = NULL,
  decimal = NULL,
  encoding = NULL,
  sheet = NULL
)
}
\arguments{
\item{logs}{Logs (CSV, workbooks, SPSS, JSON, WebVTT or Zoom's chat), or folders of them. A path, a data
frame or an earlier result. Several may be given.}
\item{codes}{A separate sheet of human codes, or a folder of them, and later ones override. A path, a data
frame or an earlier result. Several may be given.}
\item{code_column}{The column with the human codes, in any layout, or a 0/1 column per code, as in A,B,C. Default:
human_code if there is one, or else code. Several may be given.}
\item{ignore_codes}{Read no human codes from the log itself.}
\item{predicted_column}{The log's column, or 0/1 columns, with another coder's labels, to take as the automated codes.
Several may be given.}
\item{team_column}{The column with the team, or several that name it together, as in cohort,group. Default: team.}
\item{player_column}{The column with the player. Default: player.}
\item{time_column}{The column with the time or turn number. Default: time.}
\item{level_column}{The column with the level or task. Default: level.}
\item{event_column}{The column with the kind of event. Default: event.}
\item{text_column}{The column with the chat. Default: text.}
\item{team_from_file}{Each file, sheet or subfolder is one team, and gives it its name.}
\item{exclude_player}{A player, such as a facilitator, whose turns are context but enter no count, profile or
covariate. Several may be given.}
\item{time_unit}{What the times count. Default: seconds, unless they look like something else. "seconds": Numbers
are seconds. "milliseconds": Numbers are milliseconds. "minutes": Numbers are minutes. "turns":
Numbers give only an order. "mm:ss": 12:30 is minutes and seconds. "hh:mm": 12:30 is hours and
minutes.}
\item{same_name_teams}{What to do where one name may stand for several teams. Default: stop and ask. "join": A name
always stands for one team. "split": Files that may hold different teams of one name do.}
\item{out}{Folder for the results. A path.}
\item{folds}{Folds of whole teams. Default: 5, or 15 if few of the log's chats are coded.}
\item{leave_one_out}{Leave out one chat at a time, as the annotation paper does; implies \code{method} knn.}
\item{curve}{Also write learning-curve.csv: kappa after coding 100, 300, 1,000 ... chats.}
\item{outcomes}{A table of team or player or both, and numbers on which the profiles should differ. A path, a
data frame or an earlier result.}
\item{method}{How to classify chats. Default: stacked, and knn under 30 coded chats. "knn": The annotation
paper's: averaged word vectors and nearest neighbours. "stacked": That vote with n-grams,
punctuation and the turns around it, calibrated.}
\item{k}{Neighbours that vote. Default: 10, unless for knn cross-validation clearly prefers 5, 20 or 40.}
\item{epochs}{Passes when learning word vectors. Default: 50, and up to 300 for a small study.}
\item{fine_tune}{Train the encoder further on your codes: the most accurate coder, at minutes for each fold. The
encoder must have a model.safetensors, as sentence-transformers/all-MiniLM-L6-v2 has.}
\item{stack_predicted}{Also learn from the labels of \code{predicted_column}, which the coder then needs.}
\item{quick}{Leave out the recurrent network that 2,000 coded chats allow: several times faster to train and
to apply, for about .01 of kappa.}
\item{codebook}{A TOML file of the codes, action rules and covariates. Default: the coder's, CPS, or the codes
in the data. A path, a data frame or an earlier result.}
\item{vectors}{Pretrained fastText vectors: a .bin, .vec or .fifu file, or a Hugging Face name. Default: learn
from the chats.}
\item{encoder}{A sentence encoder: a folder, or a Hugging Face name such as
sentence-transformers/all-mpnet-base-v2.}
\item{lexicons}{A folder with your additions to slang.txt, terms.txt or words.txt. A path.}
\item{profile_method}{How to cluster the players. "ward": Ward's hierarchical clustering, as in the annotation paper.
"kmeans": k-means, the best of ten seeded starts. "gmm": A Gaussian mixture with full
covariances, started from k-means. "latent": Latent classes: a Poisson mixture of the counts.}
\item{clusters}{The number of profiles. Default: see \code{cluster_rule}.}
\item{cluster_rule}{How to choose that number. Default: bic for latent classes; otherwise four for the CPS codes and
min-size for others. "four": Four, as the annotation paper found. "min-size": The paper's own
rule: the most clusters, from 2 to 6, that leave each at least 20 players. "bic": The number of
latent classes with the least BIC.}
\item{reference}{Assign the players to the profiles in an earlier profile-reference.json, in place of clustering.
A path, a data frame or an earlier result.}
\item{own_scale}{With \code{reference}, standardise within this group, as when its task was shorter or longer.}
\item{resamples}{Bootstrap resamples behind the profiles' stability and the players' probabilities.}
\item{seed}{Seed of every random choice.}
\item{threads}{Threads to use; results do not depend on it. Default: all cores.}
\item{anonymise}{Make results to share: with pseudonyms for players and teams, and no chat, date or single
player's outcome.}
\item{key}{The secret key of the pseudonyms; made if missing. Default: collabscope/pseudonyms.key in your
settings folder. A path.}
\item{date_order}{The order of day and month in dates such as 01/02/2024, where a file does not show it. "dmy":
Day first: 1 February. "mdy": Month first: 2 January.}
\item{decimal}{The decimal mark in numbers such as 1,234, where a file does not show it. "point": 1,234.5.
"comma": 1.234,5.}
\item{encoding}{The encoding of files that are not in UTF-8, such as windows-1250 or macintosh. Default:
detected.}
\item{sheet}{The sheet to read from a workbook; for several workbooks, a list such as final,Sheet1.}
}
\value{A \link{collabscope_result}. Files are written only if \code{out} is given.}
\examples{
log <- data.frame(
  team = rep(1:6, each = 4), player = c("a", "b"),
  text = c("what is yours?", "mine is 5", "which one?", "the red one"), code = c("Ask", "Tell")
)
evaluate(log, folds = 3)$agreement
}
