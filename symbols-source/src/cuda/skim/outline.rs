//! The grammar of statements. It finds how they nest and where each part starts, and reads no expression.

use super::cursor::Cursor;
use super::tokens::{At, Tokens};
use crate::cuda::budget;
use crate::cuda::budget::Budget;
use crate::cuda::failure::Result;

/// Where a statement is, and how it is made of others.
pub struct Outline {
    /// The first token, which may start an attribute.
    pub start: At,
    /// The first token after the attributes.
    pub at: At,
    pub shape: Shape,
}

pub enum Shape {
    Block(Vec<Outline>),
    /// An `if` and each `else if` after it, and then any last `else`.
    If(Vec<Headed>, Option<Box<Outline>>),
    For(Box<Headed>),
    While(Box<Headed>),
    Do(Box<Headed>),
    Switch(Box<Headed>),
    /// The first token of each label, and the statement that has them. A block may end with a label.
    Labelled(Vec<At>, Option<Box<Outline>>),
    /// Anything that runs to the next `;`: a declaration, an expression, a jump or assembly.
    Simple,
}

/// A keyword such as `while` with its parentheses, and the statement that they control.
pub struct Headed {
    pub keyword: At,
    pub open: At,
    pub body: Outline,
}

/// The statements of the block whose `{` is at `open`.
pub fn block(tokens: &Tokens<'_>, budget: &Budget, open: At) -> Result<Vec<Outline>> {
    block_at(&mut Cursor::new(tokens, budget, open))
}

/// The token after the statement that starts at `start`.
pub fn end_of_statement(tokens: &Tokens<'_>, budget: &Budget, start: At) -> Result<At> {
    let mut cursor = Cursor::new(tokens, budget, start);
    statement(&mut cursor)?;
    Ok(cursor.at)
}

fn block_at(cursor: &mut Cursor<'_>) -> Result<Vec<Outline>> {
    let mut statements = Vec::new();
    cursor.expect("{")?;
    while !cursor.eat("}") {
        statements.push(statement(cursor)?);
    }
    Ok(statements)
}

fn statement(cursor: &mut Cursor<'_>) -> Result<Outline> {
    let _level = cursor.descend()?;
    let start = cursor.at;
    cursor.skip_attributes();
    let at = cursor.at;
    let shape = match cursor.peek() {
        "{" => Shape::Block(block_at(cursor)?),
        "if" => selection(cursor)?,
        "for" => Shape::For(headed(cursor)?.into()),
        "while" => Shape::While(headed(cursor)?.into()),
        "switch" => Shape::Switch(headed(cursor)?.into()),
        "do" => Shape::Do(do_loop(cursor)?.into()),
        _ if starts_label(cursor) => labelled(cursor)?,
        _ => {
            cursor.at = cursor.tokens.find(at, &[";"]);
            cursor.eat(";");
            Shape::Simple
        }
    };
    Ok(Outline { start, at, shape })
}

/// Passes over parentheses, and returns where they open.
fn parentheses(cursor: &mut Cursor<'_>) -> Result<At> {
    let open = cursor.at;
    cursor.expect("(")?;
    cursor.at = cursor.tokens.skip(open);
    Ok(open)
}

fn headed(cursor: &mut Cursor<'_>) -> Result<Headed> {
    let keyword = cursor.at;
    if cursor.advance() == "if" {
        cursor.eat("constexpr");
    }
    let open = parentheses(cursor)?;
    let body = statement(cursor)?;
    Ok(Headed {
        keyword,
        open,
        body,
    })
}

fn selection(cursor: &mut Cursor<'_>) -> Result<Shape> {
    let mut arms = Vec::new();
    loop {
        budget::check_chain(arms.len(), cursor.at)?;
        arms.push(headed(cursor)?);
        if !cursor.eat("else") {
            return Ok(Shape::If(arms, None));
        }
        if cursor.peek() != "if" {
            return Ok(Shape::If(arms, Some(statement(cursor)?.into())));
        }
    }
}

fn do_loop(cursor: &mut Cursor<'_>) -> Result<Headed> {
    let keyword = cursor.at;
    cursor.advance();
    let body = statement(cursor)?;
    cursor.expect("while")?;
    let open = parentheses(cursor)?;
    cursor.expect(";")?;
    Ok(Headed {
        keyword,
        open,
        body,
    })
}

fn starts_label(cursor: &Cursor<'_>) -> bool {
    matches!(cursor.peek(), "case" | "default")
        || (cursor.tokens.is_name(cursor.at) && cursor.ahead(1) == ":")
}

fn labelled(cursor: &mut Cursor<'_>) -> Result<Shape> {
    let mut labels = Vec::new();
    while starts_label(cursor) {
        labels.push(cursor.at);
        // Each `?` in the value of a `case` brings a `:` of its own.
        let mut colons = 1;
        while colons > 0 {
            cursor.at = cursor.tokens.find(cursor.at, &["?", ":", ";"]);
            if cursor.eat("?") {
                colons += 1;
            } else {
                cursor.expect(":")?;
                colons -= 1;
            }
        }
    }
    if cursor.peek() == "}" {
        return Ok(Shape::Labelled(labels, None));
    }
    Ok(Shape::Labelled(labels, Some(statement(cursor)?.into())))
}
