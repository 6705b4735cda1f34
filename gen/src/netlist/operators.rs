//! Rust's operators on signals.

use std::ops;

use super::{Binary, Op, Signal};

macro_rules! operator {
    ($trait:ident, $method:ident, $operand:ty, |$a:ident, $b:ident| $body:expr) => {
        impl<'m> ops::$trait<$operand> for Signal<'m> {
            type Output = Self;

            fn $method(self, $b: $operand) -> Self {
                let $a = self;
                $body
            }
        }
    };
    ($trait:ident, $method:ident, |$a:ident, $b:ident| $body:expr) => {
        operator!($trait, $method, Self, |$a, $b| $body);
        operator!($trait, $method, u128, |$a, $b| $body);
    };
}

operator!(BitAnd, bitand, |a, b| a.binary(Binary::And, b));
operator!(BitOr, bitor, |a, b| a.binary(Binary::Or, b));
operator!(BitXor, bitxor, |a, b| a.binary(Binary::Xor, b));
operator!(Add, add, |a, b| a.sum(a.matching(b), None));
operator!(Sub, sub, |a, b| if a.width() > a.longest_chain() {
    a.add_carry(!a.matching(b), a.builder.bit(true))
} else {
    a.binary(Binary::Sub, b)
});
operator!(Mul, mul, Self, |a, b| a.product(b));
operator!(Shl, shl, u32, |a, by| a.builder.concat([a, a.builder.zeros(by)]).bits(..a.width()));
operator!(Shr, shr, u32, |a, by| a.bits(by.min(a.width())..).resize(a.width()));

impl ops::Not for Signal<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.builder.add(Op::Not(self.id), self.width())
    }
}
