//! Designs as TOML files.

use std::collections::{BTreeMap, HashSet};
use std::fmt::{Display, Write};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use itertools::Itertools;
use toml::{Spanned, Value};

use super::source::is_source;
use super::{Design, DesignError, Range, Settings, Source};

/// The version of the file format.
const VERSION: &str = "1";
/// The most bytes in a file.
const MAX_BYTES: usize = 64 << 10;
/// The extensions of what a design computes.
const TABLES: [&str; 4] = ["csv", "tsv", "xlsx", "npy"];

impl Settings {
    /// The defaults of a preset if `source` is a bare word, and otherwise the settings in the file that it names.
    pub fn load(source: &Path) -> Result<Self, DesignError> {
        if source.extension().is_none() && source.components().count() <= 1 {
            return Self::named(&source.to_string_lossy());
        }
        let refusal = |problem: String| DesignError::File { path: source.to_owned(), line: None, problem };
        if source.join("design.toml").is_file() {
            return Err(refusal(format!("this is a folder; its design is {}", source.join("design.toml").display())));
        } else if source.extension().is_some_and(|end| TABLES.iter().any(|table| end.eq_ignore_ascii_case(table))) {
            return Err(refusal("this is data; name a design before it, such as crr".to_owned()));
        }
        let text = read_text(source).map_err(|error| refusal(error.to_string()))?;
        if is_source(source) { Self::of_source(Source::new(source, &text)) } else { Self::from_toml(&text, source) }
    }

    /// The settings in `text`. Messages say that it came from `path`.
    pub fn from_toml(text: &str, path: &Path) -> Result<Self, DesignError> {
        let refusal = |offset: Option<usize>, problem: &dyn Display| DesignError::File {
            path: path.to_owned(),
            line: offset.map(|offset| 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()),
            problem: problem.to_string(),
        };
        let table: BTreeMap<Spanned<String>, Value> = toml::from_str(text)
            .map_err(|error| refusal(error.span().map(|span| span.start), &error.message().trim_end()))?;

        let (mut entries, mut seen) = (Vec::new(), HashSet::new());
        for (key, value) in table.iter().sorted_by_key(|(key, _)| key.span().start) {
            let (at, key) = (Some(key.span().start), key.get_ref().to_ascii_lowercase().replace('-', "_"));
            let value = match value {
                Value::String(text) => text.clone(),
                Value::Integer(number) => number.to_string(),
                Value::Float(number) => number.to_string(),
                Value::Boolean(on) => on.to_string(),
                _ => return Err(refusal(at, &format!("`{key}` must be one word or number, at the top of the file"))),
            };
            if !seen.insert(key.clone()) {
                return Err(refusal(at, &format!("`{key}` is set twice; remove one")));
            }
            entries.push((at, key, value));
        }

        let mut take = |name: &str| entries.extract_if(.., |(_, key, _)| key == name).next();
        if let Some((at, _, version)) = take("version").filter(|(.., version)| version != VERSION) {
            return Err(refusal(at, &format!("this release reads designs of version {VERSION}, not {version}")));
        }
        let (at, _, kernel) = take("kernel").ok_or_else(|| refusal(None, &"add a line such as kernel = \"crr\""))?;
        let defaults = match take("source") {
            Some((.., text)) => Self::of_source(Source::new(format!("{} (source)", path.display()), &text))?,
            None if is_source(kernel.as_ref()) => Self::load(&path.parent().unwrap_or(path).join(&kernel))?,
            None => Self::named(&kernel).map_err(|error| refusal(at, &error))?,
        };
        entries.iter().try_fold(defaults, |settings, (at, key, value)| {
            settings.with(key, value).map_err(|error| refusal(*at, &error))
        })
    }
}

/// The text of a design, a study or a plan: UTF-8, or UTF-16 with a byte-order mark, as PowerShell writes it.
pub fn read_text(path: &Path) -> io::Result<String> {
    let decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(File::open(path)?);
    let mut bytes = Vec::new();
    if decoder.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)? > MAX_BYTES {
        return Err(io::Error::other(format!("it may have at most {} KiB", MAX_BYTES >> 10)));
    }
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    text.ok_or_else(|| io::Error::other("this is not UTF-8 text; save it as UTF-8"))
}

impl Design {
    /// A file that gives this design again, even if a later release changes the defaults.
    pub fn to_toml(&self) -> String {
        let mut text = format!("version = {VERSION}\nkernel = \"{}\"\n", self.preset().name);
        for (key, value) in self.settings.iter().filter(|(key, _)| !self.settings.follows(key)) {
            // No range admits a character that would need an escape.
            let value = match key.range {
                Range::Integer(_) => value.to_owned(),
                Range::Switch => self.settings.is_on(key.name).to_string(),
                _ => format!("\"{value}\""),
            };
            write!(text, "\n# {}\n{} = {value}\n", key.help, key.name).expect("a String takes every write");
        }
        text.extend(self.settings.source().map(|source| format!("\nsource = {}\n", Value::from(&*source.text))));
        text
    }
}
