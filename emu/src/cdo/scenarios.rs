//! The table of scenarios.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;
use quantrtl_golden::credit::{Scenario, Shift};

use super::pools::NAME_FALLBACKS;
use crate::host::table::{Cell, Column, Row, Table, TableError};
use crate::host::{Fault, Outcome};

const MOST_ROWS: usize = 1 << 20;

pub const COLUMNS: [Column; 6] = [
    Column::required("scenario"),
    Column::optional("name").or_else(NAME_FALLBACKS),
    Column::optional("spread_shift_bp").or(&["spread_shift_bps"]),
    Column::optional("recovery_shift"),
    Column::optional("correlation_shift"),
    Column::optional("default").or(&["defaults", "defaulted"]),
];

const FLAGS: [(&str, bool); 8] = [
    ("yes", true),
    ("y", true),
    ("true", true),
    ("1", true),
    ("no", false),
    ("n", false),
    ("false", false),
    ("0", false),
];

/// Scenarios, in the order in which they first appear.
#[derive(Default)]
pub struct Scenarios {
    pub titles: Vec<String>,
    pub moves: Vec<Arc<Scenario>>,
    pub remarks: Vec<String>,
}

impl Scenarios {
    /// Reads `table`, whose rows may move any of `names`. The rows of a scenario need not be neighbours.
    pub fn read(mut table: Table, names: &HashSet<String>) -> Result<Self, TableError> {
        let shifts = COLUMNS[2..].iter().map(|column| column.name);
        if !shifts.clone().any(|shift| table.header().has(shift)) {
            let advice = format!("no column moves anything; add one of {}", shifts.format(", "));
            return Err(table.fault(1, Fault::new("no shifts", advice)));
        }
        let (mut titles, mut places, mut moves) = (Vec::new(), HashMap::new(), Vec::new());
        for (title, shift) in table.collect(MOST_ROWS, |row| read_shift(row, names))? {
            let place = *places.entry(title).or_insert_with_key(|title: &String| {
                titles.push(title.clone());
                moves.push(Scenario::default());
                moves.len() - 1
            });
            moves[place].0.push(shift);
        }
        if titles.is_empty() {
            return Err(table.fault(1, Fault::new("no scenarios", "there are no scenarios; add a row for each")));
        }
        let remarks = table.header().remarks_with_unread(|_| true);
        Ok(Self { titles, moves: moves.into_iter().map(Arc::new).collect(), remarks })
    }
}

fn read_shift(row: Row, names: &HashSet<String>) -> Outcome<(String, Shift)> {
    let [title, name, spread, recovery, correlation, default] = row.cells();
    let known = |cell: Cell| match cell.text()? {
        name if names.contains(name) => Ok(Some(name.to_owned())),
        all if all.eq_ignore_ascii_case("all") => Ok(None),
        _ => Err(cell.fault("unknown", "is in no pool; leave it empty to move every name")),
    };
    let shift = Shift {
        name: name.or(None, known)?,
        spread_bp: spread.or(0.0, Cell::number)?,
        recovery: recovery.or(0.0, |cell| cell.fraction(1.0))?,
        correlation: correlation.or(0.0, |cell| cell.fraction(1.0))?,
        default: default.or(false, |cell| cell.word(&FLAGS))?,
    };
    Ok((title.text()?.to_owned(), shift))
}
