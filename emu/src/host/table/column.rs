//! The columns that a reader asks for, and the headings that they answer to.

use super::number::CURRENCIES;

/// A column that a table may or must have. Headings match it whatever their case, spaces and punctuation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Column<'a> {
    /// Its usual name.
    pub name: &'a str,
    /// Whether a table without it is unusable.
    pub required: bool,
    /// Other names. Two headings among these and `name` are ambiguous.
    pub aliases: &'static [&'static str],
    /// Names that often mean something else, and so count only where there is no better heading.
    pub fallbacks: &'static [&'static str],
    /// For a fraction, the percentage beyond which a bare number is worth a remark.
    pub usual_percent: Option<u8>,
}

/// How sure a match is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Match {
    Fallback,
    Sure,
}

impl<'a> Column<'a> {
    /// A time to expiry, or a date that stands for it. Read it with [`Cell::years`](super::Cell::years).
    pub const YEARS: Self = Self::required("years")
        .or(&["years_to_expiry", "years_to_maturity", "expiry_years", "maturity_years"])
        .or_else(&[
            "expiry",
            "expiry_date",
            "expiration",
            "expiration_date",
            "maturity",
            "maturity_date",
            "tenor",
            "t",
        ]);

    /// A column that every table must have.
    pub const fn required(name: &'a str) -> Self {
        Self { name, required: true, aliases: &[], fallbacks: &[], usual_percent: None }
    }

    /// A column that reads as empty where a table lacks it.
    pub const fn optional(name: &'a str) -> Self {
        Self { required: false, ..Self::required(name) }
    }

    /// Sets [`Column::aliases`].
    pub const fn or(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    /// Sets [`Column::fallbacks`].
    pub const fn or_else(self, fallbacks: &'static [&'static str]) -> Self {
        Self { fallbacks, ..self }
    }

    /// Makes it a yearly rate, of which `0.45` is more often 0.45% or 45 cents than 45%.
    pub const fn yearly_rate(self) -> Self {
        self.usually_within(20)
    }

    /// Sets [`Column::usual_percent`].
    pub const fn usually_within(self, percent: u8) -> Self {
        Self { usual_percent: Some(percent), ..self }
    }

    pub(super) fn matches(&self, heading: &Heading) -> Option<Match> {
        let is_key = |name: &&str| name.replace('_', "").eq_ignore_ascii_case(&heading.key);
        let any = |names: &[&str]| names.iter().any(is_key);
        if any(&[self.name]) || any(self.aliases) {
            Some(Match::Sure)
        } else {
            any(self.fallbacks).then_some(Match::Fallback)
        }
    }
}

/// A cell of the header.
#[derive(Clone, Debug)]
pub(super) struct Heading {
    /// As written.
    pub text: String,
    /// Its letters and digits, in lower case.
    pub key: String,
    /// Whether it says that the numbers below are percentages, as `Vol (%)` does.
    pub percent: bool,
    /// Whether they are amounts of money, as under `Dividend ($)`.
    pub money: bool,
}

impl Heading {
    pub fn new(text: &str) -> Self {
        let letters: String = text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
        let stem = letters.strip_suffix("pct").or_else(|| letters.strip_suffix("percent"));
        let percent = stem.is_some() || text.contains('%');
        let key = stem.unwrap_or(&letters).to_owned();
        Self { text: text.trim().to_owned(), key, percent, money: text.contains(CURRENCIES) }
    }
}
