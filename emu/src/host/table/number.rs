//! Numbers as people write them: `1,234.5`, `1.234,5`, `1 234,5`, `$12`, `(0.5)`, `20%`.

use std::str::FromStr;

pub(super) const CURRENCIES: [char; 4] = ['$', '€', '£', '¥'];
/// What can part thousands, besides the mark that is not the decimal one.
const SPACERS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

/// What parts a number's whole from its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DecimalMark {
    /// `1,234.5`.
    Point,
    /// `1.234,5`.
    Comma,
}

/// A number, and whether it carried a `%` or a currency sign.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Written {
    pub value: f64,
    pub percent: bool,
    pub money: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Misread {
    NotANumber,
    /// It reads under either mark, as `1,234` does.
    Ambiguous,
}

/// Reads `text` by its own shape if that leaves no doubt, and otherwise by the table's `mark`.
#[inline(always)]
pub(super) fn read(text: &str, mark: Option<DecimalMark>) -> Result<Written, Misread> {
    if mark == Some(DecimalMark::Point)
        && let Ok(value) = fast_float2::parse(text)
    {
        return Ok(Written { value, percent: false, money: false });
    }
    match mark {
        Some(mark) => mark.read(text).or_else(|| mark.other().read(text)).ok_or(Misread::NotANumber),
        None => match (DecimalMark::Point.read(text), DecimalMark::Comma.read(text)) {
            (Some(point), Some(comma)) if point.value.to_bits() != comma.value.to_bits() => Err(Misread::Ambiguous),
            (point, comma) => point.or(comma).ok_or(Misread::NotANumber),
        },
    }
}

/// `value` with its decimal point moved, so that `7%` is the very number that `0.07` is.
pub(super) fn times_ten_to(value: f64, power: i32) -> f64 {
    let text = format!("{value:e}");
    let moved = text.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?)));
    moved.and_then(|(digits, exponent)| format!("{digits}e{}", exponent + power).parse().ok()).unwrap_or(value)
}

impl DecimalMark {
    /// The mark that `text` must be using, if it is a number under only one.
    pub(super) fn shown_by(text: &str) -> Option<Self> {
        let reads = |mark: &Self| text.contains(mark.symbol()) && mark.read(text.trim()).is_some();
        [Self::Point, Self::Comma].into_iter().find(|mark| reads(mark) && mark.other().read(text.trim()).is_none())
    }

    const fn symbol(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }

    const fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }

    fn read(self, text: &str) -> Option<Written> {
        let bracketed = text.strip_prefix('(').and_then(|inner| inner.strip_suffix(')'));
        let text = bracketed.unwrap_or(text);
        let (text, percent) = text.strip_suffix('%').map_or((text, false), |rest| (rest, true));
        let is_ornament = |c: char| CURRENCIES.contains(&c) || c.is_whitespace();
        let signed = text.trim_matches(is_ornament);
        let minus = signed.strip_prefix(['-', '−']);
        let digits = minus.or(signed.strip_prefix('+')).unwrap_or(signed).trim_start_matches(is_ornament);
        if digits.starts_with(['-', '+']) || (bracketed.is_some() && minus.is_some()) {
            return None;
        }

        let (whole, fraction) = digits.split_once(self.symbol()).map_or((digits, None), |(a, b)| (a, Some(b)));
        let mut plain = self.without_separators(whole)?;
        plain.extend(fraction.into_iter().flat_map(|fraction| [".", fraction]));
        let magnitude: f64 = plain.parse().ok()?;
        let value = if bracketed.or(minus).is_some() { -magnitude } else { magnitude };
        Some(Written { value, percent, money: text.contains(CURRENCIES) })
    }

    /// `whole` without its thousands separators, provided that they part it in threes.
    fn without_separators(self, whole: &str) -> Option<String> {
        let groups: Vec<&str> = whole.split(|c| c == self.other().symbol() || SPACERS.contains(&c)).collect();
        let in_threes = (1..=3).contains(&groups[0].len())
            && !whole.starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3)
            && groups.iter().all(|group| group.bytes().all(|digit| digit.is_ascii_digit()));
        (groups.len() == 1 || in_threes).then(|| groups.concat())
    }
}

impl FromStr for DecimalMark {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "point" | "." => Ok(Self::Point),
            "comma" | "," => Ok(Self::Comma),
            _ => Err("use point or comma"),
        }
    }
}
