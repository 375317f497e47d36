% Written by bindings/generate.py. Change the verb's options in src/pipeline/, and run that again.
\name{annotate}
\alias{annotate}
\title{Code every chat and action of a log, and count the codes}
\description{
Writes events.csv (a row per event, with its code, confidence and reason), counts.csv,
roster.csv and levels.csv. It makes no report and no profiles: \code{run} does. Five million
events take under 2 GB of memory.
}
\usage{
annotate(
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
  coder = NULL,
  codebook = NULL,
  vectors = NULL,
  encoder = NULL,
  lexicons = NULL,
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
\item{coder}{A coder made by \code{train}, or none for a log that people coded in full. Default: the starter
coder. A path, a data frame or an earlier result.}
\item{codebook}{A TOML file of the codes, action rules and covariates. Default: the coder's, CPS, or the codes
in the data. A path, a data frame or an earlier result.}
\item{vectors}{Pretrained fastText vectors: a .bin, .vec or .fifu file, or a Hugging Face name. Default: learn
from the chats.}
\item{encoder}{A sentence encoder: a folder, or a Hugging Face name such as
sentence-transformers/all-mpnet-base-v2.}
\item{lexicons}{A folder with your additions to slang.txt, terms.txt or words.txt. A path.}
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
log <- data.frame(team = "A", player = c("lion", "bear"), text = c("what do you have", "560"))
annotate(log)$events[c("text", "code", "confidence")]
}
