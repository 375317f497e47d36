//! Profiles of players, from their counts of each code.
//!
//! [`find_profiles`] returns them as values. [`profile`] also validates them and makes their files, and [`compare`]
//! sets those from human codes beside those from automated ones.
//!
//! ```
//! use collabscope::counts::Counts;
//! use collabscope::profile::{Options, Uncertainty, find_profiles};
//! use collabscope::table::Table;
//!
//! let text = "team,player,ask,tell\na,1,9,0\na,2,8,1\na,3,9,2\nb,4,0,7\nb,5,1,9\nb,6,1,8\n";
//! let counts = Counts::from_table(&Table::from_text("counts.csv", text, Counts::HEADERS)?)?;
//! let options = Options { clusters: Some(2), ..Options::default() };
//! let profiles = find_profiles(&counts, Uncertainty::default(), &options)?.expect("six players are enough");
//! assert_eq!(profiles.grouping.labels, [0, 0, 0, 1, 1, 1]);
//! # Ok::<(), collabscope::Error>(())
//! ```

mod cluster;
mod comparison;
mod comparison_tables;
mod outcomes;
mod published;
mod reference;
mod results;
mod solution;
mod space;
mod stability;
mod tables;
mod validation;
mod ward;

pub use cluster::Method;
pub use comparison::Codings;
pub use comparison_tables::compare;
pub use outcomes::{Outcome, Outcomes};
pub use published::{Grouping, published_centres};
pub use reference::Reference;
pub use results::{Results, profile};
pub use solution::{Basis, ClusterRule, NoProfiles, Options, Profiles, Uncertainty, find_profiles};
pub use space::{Point, Scale};
pub use stability::silhouettes;
pub use validation::Validation;
pub use ward::{MAX_WARD_PLAYERS, Merge, Tree};

/// The fewest players who can be standardised among themselves.
pub const MIN_PLAYERS: usize = 6;

/// The fewest players of the CPS scheme who are clustered unasked.
pub const MIN_PLAYERS_TO_CLUSTER: usize = 100;

/// The annotation paper's smallest acceptable cluster.
pub const MIN_CLUSTER_SIZE: usize = 20;

/// The most clusters.
pub const MAX_CLUSTERS: usize = 20;

/// The number of profiles in the annotation paper.
const PUBLISHED_CLUSTERS: usize = 4;
