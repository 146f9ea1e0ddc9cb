//! Explicit casts, in any of C++'s spellings.

use super::code::{Expr, grouped};
use super::conversions::Custom;
use super::failure::Result;
use super::initializers::Initializer;
use super::tokens::At;
use super::translator::Translator;
use super::types::{Kind, Number, Type};

impl Translator<'_> {
    /// What a cast makes of it. Only `reinterprets` keeps a value's bytes where a conversion would do too.
    pub fn explicit_cast(
        &mut self,
        value: Expr,
        to: &Type,
        reinterprets: bool,
        at: At,
    ) -> Result<Expr> {
        // One that changes nothing leaves its operand's text, which `T(a + b)` has not put in parentheses.
        self.cast_value(value, to, reinterprets, at)
            .map(Expr::grouped)
    }

    fn pointer_cast(&mut self, from: &Type, to: &Type, text: String) -> String {
        let [old, new] =
            [from, to].map(|pointer| pointer.target().map(|target| target.innermost().bare()));
        let reinterprets =
            old.is_some() && old != new && self.frame.function.is_some() && !self.cursor.is_static;
        self.cast(
            to,
            if reinterprets {
                self.environment.device.address_to_cast(grouped(text))
            } else {
                text
            },
        )
    }

    fn cast_value(&mut self, value: Expr, to: &Type, reinterprets: bool, at: At) -> Result<Expr> {
        let (from, target) = (value.ty.decayed(), to.referred().clone());
        let is_pointer = |ty: &Type| matches!(ty.kind, Kind::Pointer(_) | Kind::Null);
        let is_integer = |this: &Self, ty: &Type| this.stored(ty).is_some_and(Number::is_integer);
        if let Kind::Reference { is_rvalue, .. } = to.kind {
            let is_related = value.ty.bare() == target.bare();
            let converts = !reinterprets
                && !is_related
                && self.route(&value, to, Custom::Explicit, at)?.is_some();
            let value = if converts {
                self.convert(value, to, Custom::Explicit, at)?
            } else {
                value
            };
            if value.ty == target && value.is_lvalue && !is_rvalue {
                return Ok(value);
            }
            let from = value.ty.pointer();
            let address = self.address(value, at)?;
            return Ok(Expr::declared(
                to,
                self.pointer_cast(&from, &target.pointer(), address),
                false,
            ));
        }
        match &to.kind {
            Kind::Void => Ok(Expr::rvalue(
                Kind::Void,
                format!("((void){})", grouped(value.text)),
            )),
            Kind::Class(_) => self.object_from(&to.bare(), Initializer::Direct(vec![value]), at),
            _ if self.stored(to).is_some()
                && (self.stored(&from).is_some()
                    || (is_pointer(&from) && is_integer(self, to))) =>
            {
                Ok(self.converted_number(value, &to.bare()))
            }
            Kind::Pointer(_)
                if !value.is_null() && (is_pointer(&from) || is_integer(self, &from)) =>
            {
                let text = self.read(value, at)?;
                Ok(Expr::rvalue(to.bare(), self.pointer_cast(&from, to, text)))
            }
            // A bare 0 could not be followed, or added to.
            Kind::Pointer(_) if value.is_null() => {
                Ok(Expr::rvalue(to.bare(), self.cast(to, "0".to_owned())))
            }
            _ => self.convert(value, to, Custom::Explicit, at),
        }
    }
}
