//! From a source to a [`Program`], in one pass. Every statement opens with a keyword, so lines may break anywhere.

mod error;
mod expression;
#[cfg(test)]
mod tests;
mod token;
mod words;

use std::collections::HashMap;

pub use error::SourceError;
use token::{Kind, Token};

use super::{At, Graph, Input, Op, Parameter, Pattern, Program, lower};
use crate::format::Mode;

/// The most bytes in a source.
pub const MAX_SOURCE_BYTES: usize = 24 << 10;
/// The most inputs, the most parameters and the most outputs.
const MAX_DECLARED: usize = 64;
const KEYWORDS: [&str; 11] = ["input", "param", "let", "output", "like", "if", "then", "else", "and", "or", "not"];

type Parsed<T> = Result<T, SourceError>;

impl Program {
    /// Checks `source`. A value without a format of its own is in `mode`, which must be signed.
    pub fn parse(source: &str, mode: Mode) -> Result<Self, SourceError> {
        let mut parser = Parser::new(source, mode)?;
        while parser.peek().kind != Kind::End {
            parser.statement()?;
        }
        parser.finish()
    }
}

impl Pattern {
    /// The pattern that `source` opens with.
    pub fn of(source: &str) -> Result<Self, SourceError> {
        Ok(Parser::new(source, Mode::ieee(crate::format::Format::F64))?.pattern)
    }
}

/// What a name stands for.
#[derive(Clone, Copy)]
enum Meaning {
    Input(usize),
    Node(usize),
    /// A pairwise sum, which is not known until all its terms are.
    Sum,
}

struct Parser<'s> {
    source: &'s str,
    /// The next token is last. The end of the source stays.
    tokens: Vec<Token<'s>>,
    pattern: Pattern,
    /// The design's arithmetic.
    usual: Mode,
    /// That of the statement being read.
    mode: Mode,
    depth: usize,
    meanings: HashMap<&'s str, Meaning>,
    inputs: Vec<Input>,
    parameters: Vec<Parameter>,
    outputs: Vec<(&'s str, usize)>,
    graph: Graph,
}

impl<'s> Parser<'s> {
    fn new(source: &'s str, mode: Mode) -> Parsed<Self> {
        let tokens = token::split(source)?.into_iter().rev().collect();
        let (meanings, inputs, parameters, outputs, graph) = Default::default();
        let (pattern, usual) = (Pattern::Map, mode);
        let mut parser =
            Self { source, tokens, pattern, usual, mode, depth: 0, meanings, inputs, parameters, outputs, graph };
        parser.pattern = parser.pattern()?;
        Ok(parser)
    }

    fn pattern(&mut self) -> Parsed<Pattern> {
        match self.one_of(&["map", "pairwise", "stencil"])? {
            0 => Ok(Pattern::Map),
            1 => Ok(Pattern::Pairwise),
            _ => Ok(Pattern::Stencil {
                dimensions: 1 + self.one_of(&["1d", "2d", "3d"])?,
                periodic: self.one_of(&["fixed", "periodic"])? == 1,
            }),
        }
    }

    fn statement(&mut self) -> Parsed<()> {
        let (first, keyword) = (self.peek(), self.one_of(&KEYWORDS[..4])?);
        loop {
            let name = self.name()?;
            self.mode = if self.eat(":") { self.format()? } else { self.usual };
            [Self::input, Self::parameter, Self::binding, Self::output][keyword](self, name)?;
            if self.inputs.len().max(self.parameters.len()).max(self.outputs.len()) > MAX_DECLARED {
                return Err(self.error(name, format!("a kernel has at most {MAX_DECLARED} of `{}`", first.text)));
            }
            if !self.eat(",") {
                return Ok(());
            }
        }
    }

    fn input(&mut self, name: Token<'s>) -> Parsed<()> {
        let (start, mut typical) = (self.peek(), -1.0..=1.0);
        if self.eat("like") {
            typical = self.signed_number()?..=self.one_of(&[".."]).and_then(|_| self.signed_number())?;
        }
        if typical.is_empty() {
            return Err(self.error(start, "this range is empty; put the smaller number first"));
        }
        // A table's headings match whatever their case and underscores, and some endings mean a percentage.
        let heading = |name: &str| name.replace('_', "").to_ascii_lowercase();
        if ["pct", "percent"].iter().any(|ending| heading(name.text).ends_with(ending)) {
            return Err(self.error(name, "a column with this name is read as percentages; choose another ending"));
        }
        self.declare(name, Meaning::Input(self.inputs.len()))?;
        if let Some(twin) = self.inputs.iter().find(|input| heading(&input.name) == heading(name.text)) {
            return Err(self.error(name, format!("a table cannot tell this input from `{}`; rename one", twin.name)));
        }
        self.inputs.push(Input { name: name.text.to_owned(), mode: self.mode, typical });
        Ok(())
    }

    fn parameter(&mut self, name: Token<'s>) -> Parsed<()> {
        self.one_of(&["="])?;
        let (value, id) = (self.signed_number()?, self.graph.add(Op::Parameter(self.parameters.len()), &[], self.mode));
        self.declare(name, Meaning::Node(id))?;
        self.refuse_twin(name, self.parameters.iter().map(|parameter| parameter.name.as_str()))?;
        self.parameters.push(Parameter { name: name.text.to_owned(), mode: self.mode, value });
        Ok(())
    }

    fn binding(&mut self, name: Token<'s>) -> Parsed<()> {
        self.one_of(&["="])?;
        let id = self.expression()?;
        self.graph.names.entry(id).or_insert_with(|| name.text.to_owned());
        self.declare(name, Meaning::Node(id))
    }

    fn output(&mut self, name: Token<'s>) -> Parsed<()> {
        self.refuse_twin(name, self.outputs.iter().map(|&(name, _)| name))?;
        self.one_of(&[if self.pattern == Pattern::Pairwise { "+=" } else { "=" }])?;
        let mut id = self.numeric(Self::expression)?;
        match (self.pattern, self.meanings.get(name.text)) {
            (Pattern::Stencil { .. }, Some(&Meaning::Input(field))) => {
                id = self.graph.convert(id, self.inputs[field].mode);
            }
            (Pattern::Stencil { .. }, _) => {
                return Err(self.error(name, "a stencil's output is the next value of an input; give it that name"));
            }
            _ if name.text.eq_ignore_ascii_case("status") => {
                return Err(self.error(name, "every table of results has a `status` already; choose another name"));
            }
            (Pattern::Pairwise, _) => self.declare(name, Meaning::Sum)?,
            (Pattern::Map, _) => self.declare(name, Meaning::Node(id))?,
        }
        self.outputs.push((name.text, id));
        Ok(())
    }

    fn finish(mut self) -> Parsed<Program> {
        if self.inputs.is_empty() || self.outputs.is_empty() {
            return Err(self.error(self.peek(), "a kernel needs at least one `input` and one `output`"));
        }
        let mut outputs: Vec<_> = self.outputs.iter().map(|&(name, id)| (name.to_owned(), id)).collect();
        if let Pattern::Stencil { .. } = self.pattern {
            let next = |(field, input): (usize, &Input)| {
                let unchanged = (input.name.clone(), self.graph.add(Op::Input(field, At::HERE), &[], input.mode));
                outputs.iter().find(|(name, _)| *name == input.name).cloned().unwrap_or(unchanged)
            };
            outputs = self.inputs.iter().enumerate().map(next).collect();
        }
        let (outputs, results) = outputs.into_iter().unzip();
        self.graph.results = results;
        let (Self { pattern, inputs, parameters, .. }, written) = (&self, self.graph.pruned());
        let (inputs, parameters) = (inputs.clone(), parameters.clone());
        Ok(Program { pattern: *pattern, inputs, parameters, outputs, lowered: lower::lower(&written), written })
    }

    fn declare(&mut self, name: Token<'s>, meaning: Meaning) -> Parsed<()> {
        match self.meanings.insert(name.text, meaning) {
            Some(_) => Err(self.error(name, format!("`{}` is defined already; choose another name", name.text))),
            None => Ok(()),
        }
    }

    /// A C header names every field in capitals.
    fn refuse_twin<'a>(&self, name: Token, mut others: impl Iterator<Item = &'a str>) -> Parsed<()> {
        let twin = others.find(|other| other.eq_ignore_ascii_case(name.text));
        twin.map_or(Ok(()), |twin| Err(self.error(name, format!("there is a `{twin}` already; choose another name"))))
    }
}
