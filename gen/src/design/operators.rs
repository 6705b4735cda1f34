//! The operators as designs of their own.

use super::{DesignError, Hardware, Interface, Kernel, Key, Preset, Range, Settings};
use crate::format::{Format, Mode};
use crate::netlist::Library;
use crate::operator::{Integer, Operation, Operator};
use crate::{float, function};

const KEYS: &[Key] = &[Key::FORMAT, Key::ROUNDING, Key::subnormals(true)];
const COMPARE_KEYS: &[Key] = &[
    Key::FORMAT,
    Key::subnormals(true),
    Key::choice("result", "What y holds: the relation's four bits, or an operand", &["relation", "min", "max"]),
];
const CONVERT_KEYS: &[Key] = &[
    Key::FORMAT,
    Key::format("from", "The type of a", "f64").ranging(Range::FormatOrInteger).following("format"),
    Key::format("to", "The type of y", "f64").ranging(Range::FormatOrInteger).following("format"),
    Key::ROUNDING,
    Key::subnormals(true),
];

type Configured = Result<Box<dyn Kernel>, DesignError>;

pub const ADD: Preset = preset("add", "a + b", |settings| plain(Operation::Add, settings));
pub const SUB: Preset = preset("sub", "a - b", |settings| plain(Operation::Sub, settings));
pub const MUL: Preset = preset("mul", "a times b", |settings| plain(Operation::Mul, settings));
pub const FMA: Preset = preset("fma", "a times b plus c, rounded once", |settings| plain(Operation::Fma, settings));
pub const DIV: Preset = preset("div", "a / b", |settings| plain(Operation::Div, settings));
pub const SQRT: Preset = preset("sqrt", "The square root of a", |settings| plain(Operation::Sqrt, settings));
pub const COMPARE: Preset =
    Preset { keys: COMPARE_KEYS, ..preset("compare", "The order of a and b, or their minimum or maximum", compare) };
pub const CONVERT: Preset =
    Preset { keys: CONVERT_KEYS, ..preset("convert", "a in another format, or to or from an integer", convert) };
pub const EXP: Preset = preset("exp", "e to the power a", |settings| tabled(Operation::Exp, settings));
pub const NORMCDF: Preset = preset("normcdf", "The standard normal distribution function at a", |settings| {
    tabled(Operation::NormCdf, settings)
});

const fn preset(name: &'static str, summary: &'static str, configure: fn(&Settings) -> Configured) -> Preset {
    Preset { name, summary, keys: KEYS, configure }
}

fn plain(operation: Operation, settings: &Settings) -> Configured {
    Ok(Box::new(Operator::new(operation, settings.mode("format")).with_flags()))
}

fn tabled(operation: Operation, settings: &Settings) -> Configured {
    let format: Format = settings.get("format");
    let limit = format!("a format of at most {} fraction bits, such as f64", function::MAX_FRACTION_BITS);
    function::check(format).map_err(|_| settings.refuse("format", limit))?;
    plain(operation, settings)
}

fn compare(settings: &Settings) -> Configured {
    let operation = match settings.text("result") {
        "min" => Operation::Min,
        "max" => Operation::Max,
        _ => Operation::Compare,
    };
    plain(operation, settings)
}

fn convert(settings: &Settings) -> Configured {
    let side = |key| -> Result<Integer, Mode> { settings.text(key).parse().map_err(|_| settings.mode(key)) };
    let (operation, mode) = match (side("from"), side("to")) {
        (Err(from), Err(to)) => (Operation::Convert(from), to),
        (Ok(from), Err(to)) => (Operation::FromInteger(from), to),
        (Err(from), Ok(to)) => (Operation::ToInteger(to), from),
        (Ok(_), Ok(_)) => return Err(settings.refuse("to", "a float format, since `from` is an integer")),
    };
    Ok(Box::new(Operator::new(operation, mode).with_flags()))
}

impl Kernel for Operator {
    fn numerics_version(&self) -> u32 {
        1
    }

    fn build(&self, library: &Library) -> Hardware {
        let top = float::operator(library, *self);
        let result = match self.operation {
            Operation::Compare => "From bit 3 down, `y` is: unordered, greater, equal, less.",
            Operation::Min | Operation::Max => "-0 counts as less than +0, and a NaN operand gives NaN.",
            Operation::ToInteger(_) => {
                "Out of range, `y` is the nearer end and invalid; NaN gives the largest integer."
            }
            Operation::Exp | Operation::NormCdf | Operation::NormTail => {
                "`y` is one of the two numbers on either side of the true value."
            }
            _ => "`y` is correctly rounded.",
        };
        let flags = "From bit 4 down, `flags` is: invalid, divide by zero, overflow, underflow, inexact. Tininess is \
                     detected after rounding, and a NaN result is the canonical quiet NaN.";
        Hardware {
            interface: Interface::Operator { latency: top.cycles() },
            top,
            facts: vec![("Arithmetic".to_owned(), self.mode.to_string())],
            notes: vec![result.to_owned(), flags.to_owned()],
        }
    }
}
