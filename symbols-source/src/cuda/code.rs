//! Translated expressions, and the text that they are made of.
//!
//! An expression's text binds as tightly as its source did, so operators need no more parentheses. Text can hold marks,
//! for what is only known at the end.

use std::fmt::Write;
use std::rc::Rc;

use super::functions::Function;
use super::textures::Texture;
use super::types::{Kind, Number, Type};
use crate::layout::Scalar;
use crate::syntax::{Id, Value};

/// A mark is this, a letter, a number, and this again.
pub const MARK: char = '\u{1}';

#[derive(Clone, Copy)]
pub enum Mark {
    /// What follows comes from this token.
    Source = b's' as isize,
    /// The arguments that give this function its shared memory.
    Shared = b'm' as isize,
    /// The two arguments that are this texture.
    Texture = b't' as isize,
    /// `#pragma unroll`, with this count unless it is 0.
    Unroll = b'u' as isize,
    /// `#pragma pack`, in the same way.
    Pack = b'k' as isize,
    /// The two parameters that are this texture.
    TextureParameter = b'p' as isize,
    /// The start of a function, with 1 for a kernel.
    Function = b'f' as isize,
}

impl Mark {
    /// Reads what is between the two [`MARK`]s.
    pub fn read(text: &str) -> Option<(Self, usize)> {
        let all = [
            Self::Source,
            Self::Shared,
            Self::Texture,
            Self::Unroll,
            Self::Pack,
            Self::TextureParameter,
            Self::Function,
        ];
        all.into_iter().find_map(|mark| {
            Some((
                mark,
                text.strip_prefix(char::from(mark as u8))?.parse().ok()?,
            ))
        })
    }

    pub fn of(self, number: usize) -> String {
        format!("{MARK}{}{number}{MARK}", char::from(self as u8))
    }
}

#[derive(Clone)]
pub struct Expr {
    /// Never a reference.
    pub ty: Type,
    /// OpenCL C for its value.
    pub text: String,
    pub is_lvalue: bool,
    pub constant: Option<Value>,
    pub form: Form,
    /// It only counts for an expression that is a name, or an access to a member.
    pub entity: Option<Rc<Entity>>,
}

/// A variable or a data member, as it is declared.
pub struct Entity {
    pub ty: Type,
    /// Whether it is a parameter or a variable that each call has for itself.
    pub is_automatic: bool,
}

/// What else there is to know of an expression.
#[derive(Clone, Default)]
pub enum Form {
    #[default]
    Plain,
    /// An rvalue that has an address, since an rvalue reference gave it.
    Expiring,
    /// A literal 0.
    Null,
    /// A string literal, with its bytes.
    Text(Vec<u8>),
    /// A lane of one of OpenCL's vectors, which has no address of its own.
    Lane(Box<Expr>, usize),
    /// This and the next three are lvalues in C++, and not in C. `target` is changed by the text around it.
    Updated {
        target: Box<Expr>,
        before: String,
        after: String,
    },
    Choice(String, Box<[Expr; 2]>),
    /// It follows this text and a comma.
    After(String, Box<Expr>),
    /// A member of one of these four.
    Member(Box<Expr>, String),
    /// An object that can be made wherever it is wanted, by a constructor with these further arguments.
    Constructed(Id<Function>, String),
    /// A list in braces, with any designators.
    List(Vec<(Option<String>, Expr)>),
    Texture(Id<Texture>),
    /// `threadIdx` or the like, with the function that gives its lanes.
    Position(&'static str),
    /// The object of a member function that is called without one.
    Absent,
    /// A variable of a function that is being evaluated.
    Cell(Id<Option<Value>>),
    /// Program state of Rust's, whose text is its name.
    State,
}

impl Expr {
    pub fn rvalue(ty: impl Into<Type>, text: String) -> Self {
        Self {
            ty: ty.into(),
            text,
            is_lvalue: false,
            constant: None,
            form: Form::Plain,
            entity: None,
        }
    }

    pub fn lvalue(ty: Type, text: String) -> Self {
        Self {
            is_lvalue: true,
            ..Self::rvalue(ty, text)
        }
    }

    /// What a variable, a member or a call of this type gives. A reference is held as a pointer.
    pub fn declared(ty: &Type, text: String, is_lvalue: bool) -> Self {
        match &ty.kind {
            Kind::Reference { target, is_rvalue } => {
                let place = Self::lvalue((**target).clone(), format!("(*{text})"));
                if is_lvalue || !is_rvalue {
                    place
                } else {
                    Self {
                        is_lvalue,
                        form: Form::Expiring,
                        ..place
                    }
                }
            }
            _ => Self {
                is_lvalue,
                ..Self::rvalue(ty.clone(), text)
            },
        }
    }

    /// A parameter, or a variable that each call has for itself.
    pub fn automatic(ty: &Type, name: String) -> Self {
        Self {
            entity: Some(
                Entity {
                    ty: ty.clone(),
                    is_automatic: true,
                }
                .into(),
            ),
            ..Self::declared(ty, name, true)
        }
    }

    pub fn known(ty: impl Into<Type>, value: Value) -> Self {
        Self {
            constant: Some(value),
            ..Self::rvalue(ty, spell(value))
        }
    }

    pub fn truth(is_true: bool) -> Self {
        Self::known(Number::Bool, Value::Integer(is_true.into(), Scalar::UChar))
    }

    pub fn size(number: usize) -> Self {
        Self::known(Number::ULong, Value::Integer(number as i128, Scalar::ULong))
    }

    /// It is `constant` if that is known.
    pub fn folded(
        ty: impl Into<Type>,
        constant: Option<Value>,
        text: impl FnOnce() -> String,
    ) -> Self {
        match constant {
            Some(value) => Self::known(ty, value),
            None => Self::rvalue(ty, text()),
        }
    }

    pub fn absent() -> Self {
        Self::rvalue(Kind::Void, String::new()).with(Form::Absent)
    }

    /// A static member, whose object is evaluated all the same.
    pub fn after(self, object: Self) -> Self {
        if !may_have_effect(&object.text) {
            return self;
        }
        let (first, whole) = (format!("(void){}", grouped(object.text)), self.clone());
        let text = format!("({first}, {})", self.into_value());
        let form = if whole.is_lvalue {
            Form::After(first, Box::new(whole.clone()))
        } else {
            Form::Plain
        };
        Self {
            text,
            constant: None,
            form,
            ..whole
        }
    }

    /// The same lvalue, after any text that must be evaluated first.
    pub fn preceded_by(self, first: Option<String>) -> Self {
        let Some(first) = first else { return self };
        Self::lvalue(self.ty.clone(), format!("({first}, {})", self.text))
            .with(Form::After(first, Box::new(self)))
    }

    pub fn grouped(self) -> Self {
        Self {
            text: grouped(self.text),
            ..self
        }
    }

    pub fn with(self, form: Form) -> Self {
        Self { form, ..self }
    }

    /// The text that reads it.
    pub fn into_value(self) -> String {
        self.constant.map_or(self.text, spell)
    }

    pub fn integer(&self) -> Option<i128> {
        if let Some(Value::Integer(value, _)) = self.constant {
            Some(value)
        } else {
            None
        }
    }

    pub fn is_list(&self) -> bool {
        matches!(self.form, Form::List(_))
    }

    pub fn is_null(&self) -> bool {
        matches!(self.form, Form::Null) || self.ty.kind == Kind::Null
    }
}

/// A literal of the value's promoted type.
pub fn spell(value: Value) -> String {
    let sign = |is_negative| if is_negative { "-" } else { "" };
    match value {
        Value::Integer(least, Scalar::Int) if least == i32::MIN.into() => {
            "(-2147483647 - 1)".to_owned()
        }
        Value::Integer(least, _) if least == i64::MIN.into() => {
            "(-9223372036854775807L - 1)".to_owned()
        }
        Value::Integer(value, Scalar::UInt) => format!("{value}U"),
        Value::Integer(value, Scalar::Long) => format!("{value}L"),
        Value::Integer(value, Scalar::ULong) => format!("{value}UL"),
        Value::Integer(value, _) => value.to_string(),
        Value::Float(value) if value.is_infinite() => format!("{}INFINITY", sign(value < 0.0)),
        Value::Double(value) if value.is_infinite() => {
            format!("{}(double)INFINITY", sign(value < 0.0))
        }
        Value::Float(value) => format!("{value:?}f"),
        Value::Double(value) => format!("{value:?}"),
    }
}

/// The text, fit to be any operand.
pub fn grouped(text: String) -> String {
    let mut depth = 0;
    let mut is_inside = |byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth > 0
    };
    let is_enclosed = text.starts_with('(')
        && text.ends_with(')')
        && !text.contains('"')
        && text[..text.len() - 1].bytes().all(&mut is_inside);
    if is_enclosed || text.bytes().all(is_of_word) {
        text
    } else {
        format!("({text})")
    }
}

fn is_of_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Whether it may assign, step or call.
pub fn may_have_effect(text: &str) -> bool {
    ["=", "++", "--"].iter().any(|sign| text.contains(sign))
        || text
            .as_bytes()
            .windows(2)
            .any(|pair| is_of_word(pair[0]) && pair[1] == b'(')
}

/// Whether it can matter which side of an assignment is evaluated first.
pub fn is_order_seen(left: &str, right: &str) -> bool {
    may_have_effect(left) || (left.contains(['[', '*', '?']) && may_have_effect(right))
}

/// Replaces each `$0`, `$1` and so on in `template`.
pub fn fill(template: &str, arguments: &[String]) -> String {
    let mut parts = template.split('$');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let argument = part
            .get(..1)
            .and_then(|digit| arguments.get(digit.parse::<usize>().ok()?));
        let _ = match argument {
            Some(argument) => write!(text, "{argument}{}", &part[1..]),
            None => write!(text, "${part}"),
        };
    }
    text
}
