//! Studies of precision against resources: which number format gives the most results a second within a tolerance?
//!
//! ```
//! use quantrtl_eda::Cache;
//! use quantrtl_study::{Launcher, Study, Synthesize};
//!
//! let mut study = Study::load("mul".as_ref())?;
//! study.sweep("format=e5m8..16/4".parse()?);
//! study.tolerance = vec![("y".into(), 0.01)];
//! study.synthesize = Synthesize::None;
//!
//! let folder = tempfile::tempdir()?;
//! let findings = study.run(Cache::at(folder.path())?, &Launcher::Local, &mut |_progress| {})?;
//! assert_eq!(findings.recommended().map(|point| point.label.as_str()), Some("e5m12"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Study`] becomes a `sweep` of points. Each is measured by `task`s, which a [`Launcher`] runs and the cache keeps.
//! `search` joins them into [`Findings`], and `report` writes those out.

mod accuracy;
mod area;
mod axis;
mod book;
mod chart;
mod choice;
mod error;
mod findings;
mod launch;
mod meter;
pub mod plan;
mod question;
mod report;
mod search;
mod speed;
mod sweep;
mod task;
mod toml_file;

pub use accuracy::{Accuracy, Errors, Split};
pub use area::{Amounts, Evidence, RESOURCES, Size};
pub use axis::{Axis, MAX_POINTS};
pub use error::{Error, Result};
pub use findings::{Answer, Findings, Point, Workload};
pub use launch::{Launcher, Progress, work};
pub use question::{Card, Study, Synthesize};
pub use speed::{Limit, Pace, Speed};
