//! A cell as a number, a word or a date. Each fault names the column.

use std::ops::RangeInclusive;

use itertools::Itertools;

use super::column::Heading;
use super::error::excerpt;
use super::number::{self, Misread, Written};
use super::{Conventions, Date};
use crate::host::{Fault, Outcome};

/// Years are calendar days over this.
const DAYS_A_YEAR: f64 = 365.0;

/// One cell. It is empty where the table lacks its column.
#[derive(Clone, Copy)]
pub struct Cell<'a> {
    name: &'a str,
    text: &'a str,
    heading: Option<&'a Heading>,
    conventions: &'a Conventions,
}

impl<'a> Cell<'a> {
    #[inline(always)]
    pub(super) fn new(
        name: &'a str,
        text: &'a str,
        heading: Option<&'a Heading>,
        conventions: &'a Conventions,
    ) -> Self {
        let is_bare = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_graphic);
        let text = if is_bare(text.as_bytes().first()) && is_bare(text.as_bytes().last()) { text } else { text.trim() };
        Self { name, text, heading, conventions }
    }

    /// The name of its column.
    pub fn name(self) -> &'a str {
        self.name
    }

    /// Whether it holds nothing but spaces.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.text.is_empty()
    }

    /// `default` if the cell is empty, and otherwise what `read` makes of it.
    #[inline]
    pub fn or<T>(self, default: T, read: impl FnOnce(Self) -> Outcome<T>) -> Outcome<T> {
        if self.is_empty() { Ok(default) } else { read(self) }
    }

    /// Its text, trimmed and not empty.
    #[inline]
    pub fn text(self) -> Outcome<&'a str> {
        if self.is_empty() {
            return Err(Fault::new(format!("{} missing", self.name), format!("{} is empty; fill it in", self.name)));
        }
        Ok(self.text)
    }

    /// Its parts between spaces, of which there must be some, each as a cell of the same column.
    pub fn items(self) -> Outcome<impl Iterator<Item = Self>> {
        Ok(self.text()?.split_whitespace().map(move |text| Self { text, ..self }))
    }

    /// The meaning of the word that it holds, in any case. List each meaning's usual word first.
    #[inline]
    pub fn word<T: Copy + PartialEq>(self, words: &[(&str, T)]) -> Outcome<T> {
        let text = self.text()?;
        words.iter().find(|(word, _)| word.eq_ignore_ascii_case(text)).map(|&(_, meaning)| meaning).ok_or_else(|| {
            let usual = words.iter().dedup_by(|a, b| a.1 == b.1).map(|(word, _)| word).join(" or ");
            self.fault("unknown", format!("is not {usual}"))
        })
    }

    /// A finite number, such as an amount of money. A percentage is refused.
    #[inline(always)]
    pub fn number(self) -> Outcome<f64> {
        match self.written()? {
            Written { value, percent: false, .. } => Ok(value),
            _ => Err(self.fault("is a percentage", "is a percentage, where a plain number belongs")),
        }
    }

    /// A finite number of any kind: plain, money, or a percentage with a `%` on it or on its heading.
    #[inline(always)]
    pub fn quantity(self) -> Outcome<f64> {
        self.written().map(|it| if it.percent { number::times_ten_to(it.value, -2) } else { it.value })
    }

    /// A fraction, or a percentage with a `%` on it or on its heading. Money is refused, and so is a bare number beyond
    /// `limit` either way, as a likely percentage.
    #[inline(always)]
    pub fn fraction(self, limit: f64) -> Outcome<f64> {
        match self.written()? {
            Written { money: true, .. } => {
                Err(self.fault("is money", "is marked as money, where a fraction or a percentage belongs"))
            }
            Written { value, percent: true, .. } => Ok(number::times_ten_to(value, -2)),
            Written { value, .. } if value.abs() <= limit => Ok(value),
            Written { value, .. } => {
                let fraction = number::times_ten_to(value, -2);
                let advice = format!("looks like a percentage; write {fraction} or {value}%, or put % in the heading");
                Err(self.fault("looks like a percentage", advice))
            }
        }
    }

    /// A whole number in `range`.
    pub fn count(self, range: RangeInclusive<u32>) -> Outcome<u32> {
        let value = self.number()?;
        if f64::from(value as u32) == value && range.contains(&(value as u32)) {
            return Ok(value as u32);
        }
        Err(self.fault("out of range", format!("is not a whole number from {} to {}", range.start(), range.end())))
    }

    /// A bit pattern of at most `width` bits, in hex with or without `0x`.
    pub fn hex(self, width: u32) -> Outcome<u128> {
        let text = self.text()?;
        let digits = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")).unwrap_or(text);
        if digits.is_empty() || !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return Err(self.fault("not hex", "is not a bit pattern in hex, such as 3c00"));
        }
        let bits = u128::from_str_radix(digits, 16).ok().filter(|bits| u128::BITS - bits.leading_zeros() <= width);
        bits.ok_or_else(|| self.fault("too wide", format!("does not fit in {width} bits")))
    }

    /// A cell of [`Column::YEARS`](super::Column::YEARS): a number of years, `5Y`, `6M`, or a date counted from
    /// [`Conventions::today`] as calendar days over 365.
    #[inline]
    pub fn years(self) -> Outcome<f64> {
        if self.heading.is_none_or(|heading| heading.key == "t" || heading.key.contains("years")) {
            return self.number().or_else(|fault| self.tenor().ok_or(fault));
        }
        let cell = Self { name: self.heading.map_or(self.name, |heading| &heading.text), ..self };
        if let Some(years) = cell.tenor() {
            return Ok(years);
        }
        let date = Date::read(cell.text()?, self.conventions.dates).map_err(|why| cell.fault(why.status(), why))?;
        let today = self.conventions.today;
        let today =
            today.ok_or_else(|| cell.fault("needs --today", "is a date; give --today YYYY-MM-DD to count from"))?;
        match date.days_since(today) {
            ..0 => Err(cell.fault("has passed", format!("is before today, {today}"))),
            days => Ok(days as f64 / DAYS_A_YEAR),
        }
    }

    /// The years in `5Y` or `6M`.
    fn tenor(self) -> Option<f64> {
        let count = |unit: [char; 2]| Self { text: self.text.strip_suffix(unit)?, ..self }.number().ok();
        count(['y', 'Y']).or_else(|| Some(count(['m', 'M'])? / 12.0))
    }

    /// A fault of this cell, with the status `<column> <status>` and the message `<column> <text> <complaint>`.
    #[cold]
    pub fn fault(self, status: &str, complaint: impl std::fmt::Display) -> Fault {
        let name = excerpt(self.name);
        Fault::new(format!("{name} {status}"), format!("{name} `{}` {complaint}", excerpt(self.text)))
    }

    #[inline(always)]
    fn written(self) -> Outcome<Written> {
        match number::read(self.text()?, self.conventions.decimal) {
            Ok(written) if written.value.is_finite() => {
                let (percent, money) = self.heading.map_or((false, false), |it| (it.percent, it.money));
                Ok(Written { percent: written.percent || percent, money: written.money || money, ..written })
            }
            Ok(_) => Err(self.fault("not finite", "is not a finite number")),
            Err(Misread::NotANumber) => Err(self.fault("not a number", "is not a number")),
            Err(Misread::Ambiguous) => {
                Err(self
                    .fault("ambiguous", "could be thousands or a fraction; give --decimal point or --decimal comma"))
            }
        }
    }
}
