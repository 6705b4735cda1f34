//! The table of pools.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;
use quantrtl_golden::credit::{CreditError, Grid, Name, Pool, Quote};

use super::Pricer;
use crate::host::table::{Cell, Column, Row, Table, TableError};
use crate::host::{Fault, Outcome};

/// The most rows, over all pools.
const MOST_ROWS: usize = 1 << 20;

/// The column that says which pool a name or a tranche belongs to.
pub const POOL: Column = Column::optional("pool").or_else(&["portfolio", "index"]);
/// Other headings for a column of names.
pub const NAME_FALLBACKS: &[&str] = &["ticker", "issuer", "entity", "reference_entity", "obligor", "credit"];

pub const COLUMNS: [Column; 6] = [
    Column::required("name").or_else(NAME_FALLBACKS),
    Column::required("recovery").or(&["recovery_rate"]),
    Column::optional("hazard").or(&["hazard_rate"]).usually_within(100),
    Column::optional("spread_bp").or(&["spread_bps"]),
    Column::optional("notional").or_else(&["weight", "size", "exposure"]),
    POOL,
];

/// Pools by name. A fault in one leaves the others usable.
#[derive(Default)]
pub struct Pools {
    pools: HashMap<String, Outcome<Arc<Pool>>>,
    /// Every name of every pool, usable or not.
    pub names: HashSet<String>,
    pub remarks: Vec<String>,
}

impl Pools {
    /// Reads `table`, which fails as a whole only if no pool in it is usable.
    pub fn read(pricer: &Pricer, mut table: Table) -> Result<Self, TableError> {
        let header = table.header();
        let (tenors, sized) = (header.others().map(tenor).collect_vec(), header.has("notional"));
        let (file, mut remarks) = (header.name().to_owned(), header.remarks_with_unread(|it| tenor(it).is_none()));

        let mut names = HashSet::new();
        let rows = table.collect(MOST_ROWS, |row| {
            let [name, .., pool] = row.cells::<6>();
            names.extend(name.text().map(str::to_owned));
            Ok((pool.or("", Cell::text)?.to_owned(), (row.line(), read_name(row, &tenors, sized))))
        })?;
        if let (Some((_, (line, _))), true) =
            (rows.iter().find(|row| row.0.is_empty()), rows.iter().any(|row| !row.0.is_empty()))
        {
            return Err(table.fault(*line, Fault::new("pool missing", "pool is empty; say which pool the name is in")));
        }
        let spellings = rows.iter().unique_by(|(key, _)| key);
        if let Some((key, (line, _))) = spellings.duplicates_by(|(key, _)| key.to_lowercase()).next() {
            let advice = format!("pool `{}` is above in another letter case; spell both alike", key.escape_debug());
            return Err(table.fault(*line, Fault::new("pool ambiguous", advice)));
        }
        let pools: Vec<_> =
            rows.into_iter().into_group_map().into_iter().map(|(key, rows)| (key, pool(pricer, rows))).collect();
        if pools.iter().all(|(_, pool)| pool.is_err()) {
            let first = pools.into_iter().filter_map(|(_, pool)| pool.err()).min_by_key(|&(line, _)| line);
            let (line, fault) = first.unwrap_or((1, CreditError::EmptyPool.into()));
            return Err(table.fault(line, fault));
        }
        let usable = pools.iter().flat_map(|(_, pool)| pool).collect_vec();
        remarks.extend(doubts(pricer, &usable).map(|doubt| format!("{file}: {doubt}")));
        let located = |(line, fault): (u64, Fault)| {
            Fault::new(format!("bad pool: {}", fault.status()), table.fault(line, fault.clone()).to_string())
        };
        let pools = pools.into_iter().map(|(key, pool)| (key, pool.map(Arc::new).map_err(located))).collect();
        Ok(Self { pools, names, remarks })
    }

    /// Whether the table says which pool each name is in.
    pub fn are_named(&self) -> bool {
        !self.pools.contains_key("")
    }

    /// The pool that `cell` names, or if it is empty the only one.
    pub fn get(&self, cell: Cell) -> Outcome<Arc<Pool>> {
        match (cell.is_empty(), self.pools.values().exactly_one()) {
            (true, Ok(only)) => only.clone(),
            _ => self
                .pools
                .get(cell.text()?)
                .ok_or_else(|| cell.fault("unknown", "is not in the table of pools"))?
                .clone(),
        }
    }
}

/// A pool from its rows and their lines, or the first line at fault.
fn pool(pricer: &Pricer, rows: Vec<(u64, Outcome<Name>)>) -> Result<Pool, (u64, Fault)> {
    let (lines, names): (Vec<u64>, Vec<Name>) = rows
        .into_iter()
        .map(|(line, name)| name.map(|name| (line, name)).map_err(|fault| (line, fault)))
        .try_collect()?;
    let repeat = names.iter().enumerate().duplicates_by(|(_, name)| &name.name).map(|(index, _)| lines[index]).next();
    let pool = Pool::new(names).map_err(|error| (repeat.unwrap_or(lines[0]), error.into()))?;
    pricer.admit(&pool).map_err(|error| (lines[pricer.chip().names as usize], error.into()))?;
    Ok(pool)
}

/// What may make the prices of `pools` other than their owner expects.
fn doubts(pricer: &Pricer, pools: &[&Pool]) -> impl Iterator<Item = String> {
    let buckets = pricer.model().buckets;
    let is_split = |pool: &&Pool| Grid::new(&pool.losses(), buckets).losses().iter().any(|loss| loss.is_split());
    let split = pools.iter().any(is_split).then(|| {
        format!("losses share no unit in {buckets} buckets, so they are split; raise `buckets` to see what that costs")
    });
    let names = pools.iter().flat_map(|pool| pool.names());
    let widest = names.map(|name| name.quote.widest_spread_bp()).fold(0.0, f64::max);
    let tiny = (0.0 < widest && widest < 1.0).then(|| "every spread is below 1 bp; 0.35% is written 35".to_owned());
    let total = pools.iter().find_map(|pool| total_row(pool.names())).map(|last| {
        format!("`{}` is as large as all the names above it; if it is their total, remove it", last.name.escape_debug())
    });
    split.into_iter().chain(tiny).chain(total)
}

/// The last of `names`, if its notional is the sum of the others'. What it is called proves nothing: Total is a company.
fn total_row(names: &[Name]) -> Option<&Name> {
    let (last, others) = names.split_last().filter(|(_, others)| others.len() > 2)?;
    let sum: f64 = others.iter().map(|name| name.notional).sum();
    Some(last).filter(|last| (last.notional / sum - 1.0).abs() < 0.01)
}

/// The years in a heading such as `5Y`, `6M`, `Spread5y` or `CDS 5 yr (bp)`.
fn tenor(heading: &str) -> Option<f64> {
    let is_numeral = |c: char| c.is_ascii_digit() || c == '.';
    let (before, rest) = heading.split_at(heading.find(is_numeral)?);
    let (count, after) = rest.split_at(rest.find(|c| !is_numeral(c))?);
    let [before, unit] = [before, after].map(|text| {
        let letters = text.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase();
        ["spreads", "spread", "cds", "bps", "bp"].iter().fold(letters, |letters, word| letters.replace(word, ""))
    });
    let in_a_year = match (&*before, unit.trim_end_matches('s')) {
        ("", "y" | "yr" | "year") => 1.0,
        ("", "m" | "mo" | "month") => 12.0,
        _ => return None,
    };
    count.parse::<f64>().ok().map(|count| count / in_a_year)
}

/// `tenors` has an entry for each of [`Row::others`]. Where a table is `sized`, every name needs its notional.
fn read_name(row: Row, tenors: &[Option<f64>], sized: bool) -> Outcome<Name> {
    let [name, recovery, hazard, spread, notional] = row.cells();
    let quoted = row.others().zip(tenors).filter(|(cell, _)| !cell.is_empty());
    let spreads: Vec<_> =
        quoted.filter_map(|(cell, tenor)| tenor.map(|it| cell.number().map(|bp| (it, bp)))).try_collect()?;
    let quote = match (hazard.text(), spread.is_empty(), spreads.is_empty()) {
        (Ok(text), true, true) if text.eq_ignore_ascii_case("inf") => Ok(Quote::SURE_DEFAULT),
        (Ok(_), true, true) => Quote::hazard(hazard.fraction(f64::MAX)?),
        (Err(_), false, true) => Quote::spread(spread.number()?),
        (Err(_), true, false) => Quote::tenors(spreads),
        _ => {
            return Err(
                name.fault("needs one quote", "needs exactly one of hazard, spread_bp, or spreads by tenor (5Y)")
            );
        }
    };
    let notional = if sized { notional.quantity()? } else { 1.0 };
    let name = name.text()?.to_owned();
    let name =
        Name { quote: quote.map_err(|error| error.in_name(&name))?, name, notional, recovery: recovery.fraction(1.0)? };
    name.check()?;
    Ok(name)
}
