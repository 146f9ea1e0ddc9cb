//! Which expressions have the same value for all the work-items of a group that reach them.
//!
//! Variation starts at built-ins such as `get_global_id`, and spreads to whatever is assigned from it, passed it, or
//! assigned in a branch that depends on it. The order of statements is ignored, so a variable that varies anywhere
//! varies everywhere. The answer only steers speed: a wrong one cannot change a result.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::access::{Access, Effect};
use crate::builtins::is_builtin_function;
use crate::layout::Space;
use crate::names::n;
use crate::parse::{Reference, Target, Unit};

/// After this many rounds, everything is taken to vary.
const MOST_ROUNDS: usize = 64;

pub struct Uniformity<'a> {
    unit: &'a Unit,
    /// How many of the references before each one vary.
    varying_before: Vec<u32>,
}

/// A variable, or a function's result after all the variables, varies if any reference in `tokens` does.
struct Rule {
    node: usize,
    tokens: Range<usize>,
}

/// Code that runs only if a condition holds.
struct Branch {
    condition: Range<usize>,
    extent: Range<usize>,
    /// Whether work-items can leave it at different times.
    has_jump: bool,
}

impl<'a> Uniformity<'a> {
    /// `is_private` says whether a reference is to a symbol of which each work-item has its own.
    pub fn new(unit: &'a Unit, is_private: impl Fn(&Reference) -> bool) -> Self {
        let mut varies = vec![false; unit.variables.len() + unit.functions.len()];
        let rules = rules(unit, &mut varies);
        let sources: Vec<_> =
            unit.references.iter().map(|reference| is_source(unit, reference) || is_private(reference)).collect();
        let mut this = Self { unit, varying_before: Vec::new() };
        for round in 0..=MOST_ROUNDS {
            let counts = unit.references.iter().zip(&sources).scan(0, |count, (reference, &is_source)| {
                *count += u32::from(match reference.target {
                    _ if round == MOST_ROUNDS => true,
                    _ if reference.context.is_unevaluated => false,
                    Target::Variable(id) => varies[id],
                    Target::Function(id) => varies[unit.variables.len() + id],
                    _ => is_source,
                });
                Some(*count)
            });
            this.varying_before = std::iter::once(0).chain(counts).collect();
            let mut is_settled = true;
            for Rule { node, tokens } in &rules {
                if !varies[*node] && !this.is_uniform(tokens.clone()) {
                    (varies[*node], is_settled) = (true, false);
                }
            }
            if is_settled {
                break;
            }
        }
        this
    }

    pub fn is_uniform(&self, tokens: Range<usize>) -> bool {
        let count =
            |token| self.varying_before[self.unit.references.partition_point(|reference| reference.token < token)];
        count(tokens.start) == count(tokens.end)
    }
}

fn is_source(unit: &Unit, reference: &Reference) -> bool {
    let name = unit.text(reference.token);
    let is_call = reference.target == Target::Undeclared && unit.name(reference.token + 1) == n::LPAREN;
    let tells_items_apart =
        ["global_id", "local_id", "linear_id", "sub_group", "atom", "scan"].iter().any(|part| name.contains(part));
    is_call && (tells_items_apart || !is_builtin_function(name))
}

/// Also marks the variables that can be changed out of sight.
fn rules(unit: &Unit, varies: &mut [bool]) -> Vec<Rule> {
    let mut rules = Vec::new();
    for (id, function) in unit.functions.iter().enumerate() {
        let bodies = function.signatures.iter().filter_map(|signature| signature.body.clone());
        rules.extend(bodies.map(|tokens| Rule { node: unit.variables.len() + id, tokens }));
    }
    rules.extend(
        unit.variables
            .iter()
            .enumerate()
            .filter_map(|(node, variable)| Some(Rule { node, tokens: variable.initializer.clone()? })),
    );

    let mut lives: FxHashMap<usize, Range<usize>> = FxHashMap::default();
    for reference in &unit.references {
        if let Target::Variable(id) = reference.target {
            lives.entry(id).or_insert(reference.token..0).end = reference.token + 1;
        }
    }
    let (mut branches, mut open) = (branches(unit).into_iter().rev().peekable(), Vec::<Branch>::new());
    for reference in &unit.references {
        open.extend(std::iter::from_fn(|| branches.next_if(|branch| branch.extent.start < reference.token)));
        while open.pop_if(|branch| branch.extent.end <= reference.token).is_some() {}
        match reference.target {
            Target::Function(id) if unit.name(reference.token + 1) == n::LPAREN => {
                for signature in unit.functions[id].signatures.iter().filter(|signature| signature.body.is_some()) {
                    let arguments = signature.parameters.iter().zip(unit.list(reference.token + 1));
                    rules.extend(arguments.map(|(&node, tokens)| Rule { node, tokens }));
                }
            }
            Target::Variable(node) if matches!(unit.variables[node].ty.space, None | Some(Space::Private)) => {
                let access = Access::new(
                    unit,
                    reference.token..reference.token + 1,
                    &unit.variables[node].ty.ty,
                    reference.context,
                );
                varies[node] |=
                    access.effect == Effect::Escape || (access.effect == Effect::Write && open.len() > MOST_ROUNDS);
                if access.effect == Effect::Write && !varies[node] {
                    rules.push(Rule { node, tokens: access.tokens.start..assignment_end(unit, access.tokens.end) });
                    // Work-items that take a branch together agree on a variable that is not seen outside it.
                    let outlives = |branch: &&Branch| {
                        lives[&node].start < branch.extent.start || lives[&node].end > branch.extent.end
                    };
                    let deciding = |branch: &Branch| {
                        if branch.has_jump { branch.extent.clone() } else { branch.condition.clone() }
                    };
                    rules.extend(open.iter().filter(outlives).map(|branch| Rule { node, tokens: deciding(branch) }));
                }
            }
            _ => {}
        }
    }
    rules
}

/// The end of the value that is assigned by the operator at `at`, if there is one.
fn assignment_end(unit: &Unit, mut at: usize) -> usize {
    let start = at;
    while unit.name(start).is_assignment()
        && !matches!(unit.name(at), n::COMMA | n::SEMICOLON | n::RPAREN | n::RBRACKET | n::RBRACE | n::EMPTY)
    {
        at = unit.skip(at);
    }
    at
}

/// Every `if`, loop and `switch`, last first, so that the end of a nested statement is already known.
fn branches(unit: &Unit) -> Vec<Branch> {
    let (mut ends, mut found, mut next_jump) = (FxHashMap::default(), Vec::new(), usize::MAX);
    let end_of = |ends: &FxHashMap<usize, usize>, mut at: usize| {
        if let Some(&end) = ends.get(&at) {
            return end;
        }
        let is_block = unit.name(at) == n::LBRACE;
        while !is_block && !matches!(unit.name(at), n::SEMICOLON | n::RBRACE | n::RPAREN | n::EMPTY) {
            at = unit.skip(at);
        }
        unit.skip(at)
    };
    for at in (0..unit.tokens.len()).rev() {
        let (condition, end) = match unit.name(at) {
            n::BREAK | n::GOTO | n::CONTINUE => {
                next_jump = at;
                continue;
            }
            n::IF | n::FOR | n::WHILE | n::SWITCH => {
                let end = end_of(&ends, unit.skip(at + 1));
                let has_else = unit.name(at) == n::IF && unit.name(end) == n::ELSE;
                (at + 1..unit.skip(at + 1), if has_else { end_of(&ends, end + 1) } else { end })
            }
            n::DO => {
                let keyword = end_of(&ends, at + 1);
                (keyword..unit.skip(keyword + 1), end_of(&ends, keyword))
            }
            _ => continue,
        };
        ends.insert(at, end);
        let has_jump = next_jump < end && !matches!(unit.name(at), n::IF | n::SWITCH);
        found.push(Branch { condition, extent: at..end, has_jump });
    }
    found
}
