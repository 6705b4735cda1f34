//! How `cdo` looks on the command line: a book of tranches, with its pools and scenarios.

use quantrtl_gen::cdo::Cdo;
use quantrtl_golden::credit::{Price, Terms, Tranche};

use super::pools::{self, Pools};
use super::scenarios::{self, Scenarios};
use super::{Pricer, Risk, Trade, bound};
use crate::host::table::{Cell, Column, Row, Source, Table, Value};
use crate::host::{FileOption, HostError, Inputs, Outcome, Tabular};

/// The most deltas that are in memory at once.
const MOST_DELTAS: usize = 1 << 21;

const COLUMNS: [Column; 9] = [
    Column::required("attach").or(&["attachment", "attachment_point"]),
    Column::required("detach").or(&["detachment", "detachment_point"]),
    Column::YEARS,
    Column::required("rate").or(&["interest_rate", "risk_free_rate"]).yearly_rate(),
    Column::optional("correlation").or(&["corr"]),
    Column::optional("attach_correlation").or(&["attach_corr"]),
    Column::optional("detach_correlation").or(&["detach_corr"]),
    Column::optional("running_bp").or(&["running_bps", "running_spread_bp", "coupon_bp"]),
    Column::optional("notional"),
];

/// The example is small, so that Icarus can run it.
const EXAMPLE_BOOK: &str = "attach,detach,years,rate,correlation,running_bp,notional
0,0.1,1,0.04,0.3,500,10000000
0.1,0.25,1,0.04,0.3,100,10000000
0.25,1,1,0.04,0.3,25,10000000
";
const EXAMPLE_POOL: [&str; 7] = [
    "name,notional,recovery,1Y,3Y,5Y",
    "Airline,10,0.4,310,380,420",
    "Bank,20,0.4,45,70,90",
    "Carmaker,10,0.4,120,160,185",
    "Grocer,10,0.4,30,48,62",
    "Miner,16,0.25,210,240,255",
    "Utility,20,0.7,22,35,47",
];

/// The tables beside a book.
#[derive(Default)]
pub struct Side {
    pools: Pools,
    scenarios: Scenarios,
    deltas: bool,
}

impl Tabular for Pricer {
    type Kernel = Cdo;

    const FILES: &'static [FileOption] = &[
        FileOption::Input { name: "pool", help: "The names of each pool, with recoveries and hazards or spreads" },
        FileOption::Input { name: "scenarios", help: "Shifts and defaults to price each tranche under" },
        FileOption::Output {
            name: "deltas",
            help: "Write the change in each tranche's value per basis point of each name's spreads",
            columns: &["name", "delta"],
        },
    ];
    const BATCH: usize = 1 << 17;
    const SHARES_WORK: bool = true;

    fn open(design: &Cdo, inputs: &Inputs) -> Result<Self, HostError> {
        let mut pricer = Self::new(design);
        let pools = match (inputs.side_table("pool", &pools::COLUMNS)?, &inputs.main) {
            (Some(table), _) => table,
            (None, Some(_)) => return Err(HostError::Usage("a book needs its pool; give --pool FILE".to_owned())),
            (None, None) => {
                let rows = &EXAMPLE_POOL[..EXAMPLE_POOL.len().min(1 + design.chip.names as usize)];
                Table::open(&Source::text("example pool", rows.join("\n")), &pools::COLUMNS, Default::default())?
            }
        };
        let pools = Pools::read(&pricer, pools)?;
        let scenarios = inputs.side_table("scenarios", &scenarios::COLUMNS)?;
        let scenarios = scenarios.map(|table| Scenarios::read(table, &pools.names)).transpose()?.unwrap_or_default();
        pricer.side = Side { pools, scenarios, deltas: inputs.extra };
        Ok(pricer)
    }

    fn batch(&self) -> usize {
        if self.side.deltas { Self::BATCH.min(MOST_DELTAS / self.chip().names as usize) } else { Self::BATCH }
    }

    fn remarks(&self) -> Vec<String> {
        [&self.side.pools.remarks[..], &self.side.scenarios.remarks, bound::short_range(self.chip()).as_slice()]
            .concat()
    }

    fn example(&self) -> String {
        EXAMPLE_BOOK.to_owned()
    }

    fn columns(&self) -> Vec<Column<'_>> {
        // With one unnamed pool, a book's `index` or `portfolio` is about something else.
        let pool = if self.side.pools.are_named() { pools::POOL } else { pools::POOL.or_else(&[]) };
        COLUMNS.into_iter().chain([pool]).collect()
    }

    fn variants(&self) -> Option<(&'static str, &[String])> {
        let titles = &self.side.scenarios.titles;
        (!titles.is_empty()).then_some(("scenario", titles))
    }

    fn read(&self, row: Row, variant: usize) -> Outcome<Trade> {
        let [attach, detach, years, rate, flat, at_attach, at_detach, running_bp, notional, pool] = row.cells();
        let (attach, detach) = (attach.fraction(1.0)?, detach.fraction(1.0)?);
        let correlations = match [flat, at_attach, at_detach].map(Cell::is_empty) {
            [_, true, true] => [flat; 2],
            [false, ..] => return Err(flat.fault("given twice", "is given beside base correlations; leave one out")),
            // Correlation plays no part at either end of the pool.
            [_, true, _] if attach == 0.0 => [at_detach; 2],
            [_, _, true] if detach == 1.0 => [at_attach; 2],
            _ => [at_attach, at_detach],
        };
        let [attach_correlation, detach_correlation] = correlations.map(|cell| cell.fraction(1.0));
        let terms = Terms {
            attach,
            detach,
            years: years.years()?,
            rate: rate.fraction(1.0)?,
            attach_correlation: attach_correlation?,
            detach_correlation: detach_correlation?,
            running_bp: running_bp.or(0.0, Cell::number)?,
            notional: notional.or(1.0, Cell::number)?,
        };
        let tranche = Tranche::new(terms)?;
        let trade = Trade { deltas: self.side.deltas, ..Trade::new(self.side.pools.get(pool)?, tranche) };
        match self.side.scenarios.moves.get(variant) {
            Some(scenario) => Ok(trade.under(scenario)?),
            None => Ok(trade),
        }
    }

    fn results(&self) -> Vec<&str> {
        vec!["spread_bp", "upfront", "expected_loss", "value"]
    }

    fn write(&self, risk: &Risk, cell: impl FnMut(Value)) {
        let Price { spread_bp, upfront, expected_loss, value } = risk.price;
        [spread_bp, upfront, expected_loss, value].map(Value::Number).into_iter().for_each(cell);
    }

    fn write_extra(&self, trade: &Trade, risk: &Risk, mut line: impl FnMut(&[Value])) {
        for (name, &delta) in trade.pool.names().iter().zip(&risk.deltas) {
            line(&[Value::Text(&name.name), Value::Number(delta)]);
        }
    }
}
