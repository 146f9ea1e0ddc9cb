//! Lists the entries of an initialiser, whether they have nodes or, as in a table of numbers, only tokens.

use super::arithmetic::end_of_literals;
use crate::syntax::{At, Designator, Init, Module, Text};
use crate::text::names::n;

/// The entries between a pair of braces, each with its designators. Any other initialiser has none.
pub fn items(module: &Module, init: Init) -> impl Iterator<Item = (&[Designator], Init)> {
    let text = &module.text;
    let listed = match init {
        Init::List(list) => &module.init_lists[list].items[..],
        _ => &[],
    };
    let numbers = match init {
        Init::Numbers(open) => Numbers {
            text,
            next: open + 1,
            close: text.partner(open),
        },
        _ => Numbers {
            text,
            next: 0,
            close: 0,
        },
    };
    let listed = listed.iter().map(|item| (&*item.designators, item.value));
    listed.chain(numbers.map(|value| (&[][..], value)))
}

/// The entries of an [`Init::Numbers`] that are left.
struct Numbers<'a> {
    text: &'a Text,
    next: At,
    close: At,
}

impl Iterator for Numbers<'_> {
    type Item = Init;

    #[inline]
    fn next(&mut self) -> Option<Init> {
        let start = self.next;
        if start >= self.close {
            return None;
        }
        let (value, end) = match self.text.name(start) {
            n::LBRACE => (Init::Numbers(start), self.text.partner(start) + 1),
            _ => (Init::Number(start), end_of_literals(self.text, start)?),
        };
        self.next = end + 1;
        Some(value)
    }
}
