//! Takes the next token as a name, a number or a given word, and says what was expected if it is not.

use super::token::{Kind, Token};
use super::{KEYWORDS, Parsed, Parser, SourceError};
use crate::format::Mode;

/// The most characters in a name.
const LONGEST_NAME: usize = 48;

impl<'s> Parser<'s> {
    pub(super) fn name(&mut self) -> Parsed<Token<'s>> {
        match self.next() {
            name if name.kind != Kind::Word || KEYWORDS.contains(&name.text) => Err(self.unexpected(name, "a name")),
            name if name.text.len() > LONGEST_NAME => {
                Err(self.error(name, format!("a name has at most {LONGEST_NAME} characters")))
            }
            name => Ok(name),
        }
    }

    pub(super) fn format(&mut self) -> Parsed<Mode> {
        let name = self.next();
        Ok(Mode { format: name.text.parse().map_err(|why| self.error(name, why))?, ..self.usual })
    }

    pub(super) fn signed_number(&mut self) -> Parsed<f64> {
        let sign = if self.eat("-") { -1.0 } else { 1.0 };
        let token = self.next();
        Ok(sign * self.number(token)?)
    }

    pub(super) fn number(&self, token: Token) -> Parsed<f64> {
        match token.text.parse::<f64>() {
            Ok(value) if token.kind == Kind::Number && value.is_finite() => Ok(value),
            Ok(_) if token.kind == Kind::Number => Err(self.error(token, "this number is too large for binary64")),
            _ => Err(self.unexpected(token, "a number")),
        }
    }

    pub(super) fn peek(&self) -> Token<'s> {
        self.tokens[self.tokens.len() - 1]
    }

    pub(super) fn next(&mut self) -> Token<'s> {
        self.tokens.pop_if(|token| token.kind != Kind::End).unwrap_or_else(|| self.peek())
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        self.tokens.pop_if(|token| token.text == text).is_some()
    }

    /// Takes the next token, and says which of `texts` it is.
    pub(super) fn one_of(&mut self, texts: &[&str]) -> Parsed<usize> {
        let token = self.next();
        let found = texts.iter().position(|&text| text == token.text);
        found.ok_or_else(|| self.unexpected(token, &format!("`{}`", texts.join("` or `"))))
    }

    pub(super) fn unexpected(&self, token: Token, wanted: &str) -> SourceError {
        let found = if token.kind == Kind::End { "the end".to_owned() } else { format!("`{:.40}`", token.text) };
        self.error(token, format!("expected {wanted}, and found {found}"))
    }

    pub(super) fn error(&self, token: Token, problem: impl ToString) -> SourceError {
        SourceError::new(self.source, token.start, problem.to_string())
    }
}
