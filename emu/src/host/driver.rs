//! What a kernel's host driver does, and the link over which it reaches hardware.

use std::error::Error;
use std::fmt::Debug;

use super::Outcome;
use crate::bench::Beats;
use crate::net::Cards;

/// The source of seeded cases. It gives the same numbers on every machine.
pub type Random = rand_chacha::ChaCha8Rng;

/// Why an exchange failed as a whole: the link broke, or the replies make no sense.
pub type LinkError = Box<dyn Error + Send + Sync>;

/// A way to a design's ports, real or simulated.
pub trait Link {
    /// Sends `requests` in order to a design that has just been reset, and returns its first `replies` beats. A design
    /// that moves no beat for `patience` cycles has hung.
    ///
    /// To an operator a request is its operands and a reply is `y` and `flags`, each from bit 0 up.
    fn exchange(&mut self, requests: Beats, replies: usize, patience: u64) -> Result<Beats, LinkError>;

    /// What all exchanges so far have taken, if the link can see a clock.
    fn spent(&self) -> Option<Spent> {
        None
    }

    /// The cards behind it, if it has some among which a batch can be shared out.
    fn as_cards(&mut self) -> Option<&mut Cards> {
        None
    }
}

/// What a clocked engine has taken.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spent {
    /// From the first beat in to the last beat out.
    pub cycles: u64,
    /// In simulating, without compiling.
    pub seconds: f64,
}

/// What computes.
pub enum Engine<'a> {
    /// The textbook, in binary64.
    Golden,
    /// The hardware's bits, without a clock.
    Values,
    /// The hardware itself.
    Link(&'a mut dyn Link),
}

impl Engine<'_> {
    /// Its cards, if it has any.
    pub(super) fn cards(&mut self) -> Option<&mut Cards> {
        if let Self::Link(link) = self { link.as_cards() } else { None }
    }
}

/// Computes a kernel's cases. Every method that takes `inputs` answers each of them, in order.
pub trait Driver: Send + Sync {
    /// One checked case.
    type Input: Clone + Debug + Send + Sync;
    /// Its result. The `Debug` text must show every bit, since that is what `verify` compares.
    type Output: Debug + Send + Sync;

    /// The name of what [`Driver::work`] counts.
    const WORK: &'static str;

    /// Computes by the textbook.
    fn golden(&self, inputs: &[Self::Input]) -> Vec<Outcome<Self::Output>>;

    /// Computes the hardware's bits, on the threads of the current `rayon` pool.
    fn values(&self, inputs: &[Self::Input]) -> Vec<Outcome<Self::Output>>;

    /// Computes on the hardware behind `link`.
    fn over(&self, link: &mut dyn Link, inputs: &[Self::Input]) -> Result<Vec<Outcome<Self::Output>>, LinkError>;

    /// How many trees, distributions or the like `inputs` take.
    fn work(&self, inputs: &[Self::Input]) -> u64;

    /// Holds `output` to the kernel's stated bound around `golden`, and says by how much it misses.
    fn check(&self, input: &Self::Input, output: &Self::Output, golden: &Self::Output) -> Result<(), String>;

    /// `count` cases for testing, ordinary and awkward. They must not depend on a structural key.
    fn random(&self, random: &mut Random, count: usize) -> Vec<Self::Input>;

    /// How many random cases Icarus gets through in a few seconds.
    fn quick_count(&self) -> usize;

    /// Equal for cases that can share work, which several cards therefore do not divide among them if they can help it.
    fn kin(&self, _input: &Self::Input) -> [usize; 2] {
        [0; 2]
    }

    /// A case, for a person.
    fn describe(&self, input: &Self::Input) -> String {
        format!("{input:?}")
    }

    /// Computes on `engine`.
    fn compute(&self, engine: &mut Engine, inputs: &[Self::Input]) -> Result<Vec<Outcome<Self::Output>>, LinkError> {
        match engine {
            Engine::Golden => Ok(self.golden(inputs)),
            Engine::Values => Ok(self.values(inputs)),
            Engine::Link(link) => match link.as_cards() {
                Some(cards) => Ok(cards.compute(self, inputs)),
                None => self.over(*link, inputs),
            },
        }
    }
}
