//! What the files of studies and of plans have in common.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::mem;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use quantrtl_emu::host::Inputs;
use quantrtl_emu::host::table::Source;
use quantrtl_gen::design::read_text;
use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue, Deserializer};
use toml::{Spanned, Value};

use crate::axis::key_name;
use crate::book::side_table_name;
use crate::error::at;
use crate::{Error, Result};

/// The keys under which a value is a path or a design's own, and so stays as it is written.
const VERBATIM: [&str; 6] = ["design", "workload", "book", "tables", "keys", "axes"];
/// What the parser calls a type, and what a user would.
const TYPES: [(&str, &str); 3] =
    [("expected f64", "expected a number"), ("expected u32", "expected a whole number"), ("a map", "a [table]")];

/// A file's text. The files that it names are beside it.
pub(crate) struct TomlFile<'a> {
    path: &'a Path,
    text: String,
}

impl<'a> TomlFile<'a> {
    pub fn read(path: &'a Path) -> Result<Self> {
        Ok(Self { path, text: read_text(path).map_err(at(path))? })
    }

    /// Keys and words may be in any letter case, and numbers in quotes, as in a design's file.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        let refusal = |error: toml::de::Error| {
            let problem = TYPES.iter().fold(error.message().to_owned(), |text, (from, to)| text.replace(from, to));
            self.refusal(&Spanned::new(error.span().unwrap_or(0..0), ()), &problem)
        };
        let mut table = DeTable::parse(&self.text).map_err(refusal)?;
        self.tidy(table.get_mut(), false)?;
        T::deserialize(Deserializer::from(table)).map_err(refusal)
    }

    fn tidy(&self, table: &mut DeTable, verbatim: bool) -> Result<()> {
        for (key, mut value) in mem::take(table).into_iter().sorted_by_key(|(key, _)| key.span().start) {
            let name = key_name(key.get_ref());
            let verbatim = verbatim || VERBATIM.contains(&&*name);
            match value.get_mut() {
                DeValue::Table(inner) => self.tidy(inner, verbatim)?,
                text if !verbatim => unquote(text),
                _ => {}
            }
            if table.insert(Spanned::new(key.span(), name.clone().into()), value).is_some() {
                return Err(self.refusal(&key, &format!("`{name}` is set twice; remove one")));
            }
        }
        Ok(())
    }

    /// The error for a `problem` on the line of `place`.
    pub fn refusal<T>(&self, place: &Spanned<T>, problem: &str) -> Error {
        let line = 1 + self.text.bytes().take(place.span().start).filter(|&byte| byte == b'\n').count();
        Error::Unusable(format!("{}:{line}: {}", self.path.display(), problem.trim_end()))
    }

    /// Refuses a file of these `things` whose version is not `ours`.
    pub fn check_version(&self, things: &str, version: Option<Spanned<u32>>, ours: u32) -> Result<()> {
        version.filter(|version| *version.get_ref() != ours).map_or(Ok(()), |it| {
            Err(self.refusal(&it, &format!("this release reads {things} of version {ours}, not {}", it.get_ref())))
        })
    }

    fn beside(&self, name: &Path) -> PathBuf {
        self.path.with_file_name("").join(name)
    }

    /// A preset as it is, or the path of a design's file.
    pub fn design(&self, name: PathBuf) -> PathBuf {
        if name.extension().is_some() { self.beside(&name) } else { name }
    }

    pub fn inputs(&self, main: Option<PathBuf>, side: BTreeMap<Spanned<String>, PathBuf>) -> Result<Inputs> {
        let mut inputs = Inputs { main: main.map(|name| Source::Path(self.beside(&name))), ..Inputs::default() };
        for (name, table) in side {
            let known = side_table_name(name.get_ref()).map_err(|problem| self.refusal(&name, &problem))?;
            inputs.side.insert(known, Source::Path(self.beside(&table)));
        }
        Ok(inputs)
    }
}

/// Makes a string the number or the boolean that it holds, or else puts it in lower case.
fn unquote(value: &mut DeValue) {
    if let DeValue::String(Cow::Borrowed(text)) = *value {
        *value = match DeValue::parse(text.trim()).map(Spanned::into_inner) {
            Ok(bare @ (DeValue::Integer(_) | DeValue::Float(_) | DeValue::Boolean(_))) => bare,
            _ => DeValue::String(text.trim().to_lowercase().into()),
        };
    }
}

/// A value as it would be written on the command line.
pub(crate) fn words(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Float(number) => number.to_string(),
        Value::Array(values) => values.iter().map(words).join(","),
        _ => value.to_string(),
    }
}
