//! How `crr` looks on the command line: an option chain.

use itertools::Itertools;
use quantrtl_gen::crr::Crr;
use quantrtl_golden::option::{Greeks, Kind, Style, Terms, realistic_chain};

use super::Request;
use crate::host::table::{Column, Row, Value};
use crate::host::{HostError, Inputs, Outcome, Tabular};

const COLUMNS: [Column; 9] = [
    Column::required("kind").or(&["option_type", "call_put", "put_call", "cp", "cp_flag", "right"]).or_else(&["type"]),
    Column::required("spot").or(&["spot_price", "underlying_price", "stock_price"]).or_else(&["underlying", "s", "s0"]),
    Column::required("strike").or(&["strike_price", "exercise_price"]).or_else(&["k"]),
    Column::YEARS,
    Column::required("rate").or(&["interest_rate", "risk_free_rate", "risk_free"]).or_else(&["r"]).yearly_rate(),
    Column::required("vol").or(&["volatility", "implied_vol", "implied_volatility", "iv", "sigma"]),
    Column::optional("dividend")
        .or(&["dividend_yield", "div_yield", "dividends", "div"])
        .or_else(&["yield", "q"])
        .yearly_rate(),
    Column::optional("style").or(&["exercise_style", "exercise_type", "option_style"]).or_else(&["exercise"]),
    Column::optional("steps"),
];

const KINDS: &[(&str, Kind)] = &[("call", Kind::Call), ("c", Kind::Call), ("put", Kind::Put), ("p", Kind::Put)];
const STYLES: &[(&str, Style)] =
    &[("american", Style::American), ("a", Style::American), ("european", Style::European), ("e", Style::European)];

/// A bare vol or rate beyond these is more likely a percentage.
const LARGEST_VOL: f64 = 5.0;
const LARGEST_RATE: f64 = 1.0;

/// A table of American options.
pub(super) fn to_csv(options: impl Iterator<Item = Terms>) -> String {
    let rows = options.map(|terms| {
        let Terms { kind, spot, strike, years, rate, dividend, vol, .. } = terms;
        format!("{kind},{spot},{strike},{years},{rate},{dividend},{vol}\n")
    });
    format!("kind,spot,strike,years,rate,dividend,vol\n{}", rows.format(""))
}

impl Tabular for Crr {
    type Kernel = Self;

    fn open(crr: &Self, _: &Inputs) -> Result<Self, HostError> {
        Ok(*crr)
    }

    fn example(&self) -> String {
        to_csv(realistic_chain(0).take(10).map(|contract| *contract))
    }

    fn columns(&self) -> Vec<Column<'_>> {
        COLUMNS.into()
    }

    fn read(&self, row: Row, _: usize) -> Outcome<Request> {
        // Cells that are taken one by one stay in registers, which an array of them does not.
        let [kind, spot, strike, years, rate, vol, dividend, style, steps] = std::array::from_fn(|column| column);
        let terms = Terms {
            kind: row.get(kind).word(KINDS)?,
            spot: row.get(spot).number()?,
            strike: row.get(strike).number()?,
            years: row.get(years).years()?,
            rate: row.get(rate).fraction(LARGEST_RATE)?,
            vol: row.get(vol).fraction(LARGEST_VOL)?,
            dividend: row.get(dividend).or(0.0, |cell| cell.fraction(LARGEST_RATE))?,
            style: row.get(style).or(Style::American, |cell| cell.word(STYLES))?,
        };
        let request = Request { terms, steps: row.get(steps).or(self.steps, |cell| cell.count(1..=self.steps))? };
        request.tree()?;
        Ok(request)
    }

    fn results(&self) -> Vec<&str> {
        self.figures().into()
    }

    fn write(&self, greeks: &Greeks, cell: impl FnMut(Value)) {
        greeks.to_array().into_iter().take(self.figures().len()).map(Value::Number).for_each(cell);
    }
}
