//! Turns the device code of a CUDA file into OpenCL C, as tokens that keep their places in the user's files. The later
//! phases see only that, and give its pointers their address spaces.
//!
//! The unit is first *skimmed* for what each scope declares. Starting from the kernels, a declaration is then read when
//! it is first named, and a function when it is first called. So host code is never read at all.
//!
//! ```text
//! template <class T> __device__ void add(T &to, T v) { to += v; }    static void add(int *to, int v) { (*to) += v; }
//! __global__ void k(int *out) { add(out[threadIdx.x], 1); }          kernel void k(int *out) {
//!                                                                      add(&out[(uint)get_local_id(0)], 1);
//! ```
//!
//! | Files | Job |
//! |---|---|
//! | `tokens`, `skim`, `scopes`, `lookup` | What is declared where, and what a name means |
//! | `types`, `specifiers`, `declarators`, `enums`, `classes`, `spelling` | Types |
//! | `templates`, `deduction`, `signatures`, `functions`, `overloads`, `copying` | Which function or instance is meant |
//! | `code`, `expressions`, `primaries`, `operators`, `calls`, `conversions`, `casts`, `places`, `initializers` | Expressions |
//! | `bodies`, `statements`, `locals`, `globals`, `evaluation` | Definitions |
//! | `intrinsics`, `textures`, `pixels`, `rust` | What `standard/include/__cuda*.h` cannot declare |
//! | `naming`, `output`, `roots` | What is written, and under which names |

mod bodies;
mod calls;
mod casts;
mod classes;
mod code;
mod conversions;
mod copying;
mod declarators;
mod deduction;
mod enums;
mod evaluation;
mod expressions;
mod failure;
mod functions;
mod globals;
mod initializers;
mod intrinsics;
mod locals;
mod lookup;
mod naming;
mod operators;
mod output;
mod overloads;
mod pixels;
mod places;
mod primaries;
mod roots;
mod rust;
mod scopes;
mod signatures;
mod skim;
mod specifiers;
mod spelling;
mod statements;
mod templates;
mod textures;
mod tokens;
mod translator;
mod types;

use self::output::Text;
use self::tokens::Tokens;
use self::translator::Translator;
use crate::check::Environment;
use crate::diagnostic::Fault;
use crate::lex::Lexer;
use crate::preprocess::{Directive, Preprocessed};
use crate::sources::Pos;
use crate::token::{Kind, Token};
use crate::units::{Extras, Purpose};

/// Declarations are read inside one another, as deeply as templates nest. Only what is used of it is ever touched.
const STACK_BYTES: usize = 256 << 20;

/// Compilers would warn of what the translation itself writes.
const IGNORED_WARNINGS: [&str; 7] = [
    "unused-value",
    "incompatible-pointer-types-discards-qualifiers",
    "constant-logical-operand",
    "switch-bool",
    "compare-distinct-pointer-types",
    "pass-failed",
    "tautological-pointer-compare",
];

/// Replaces the unit's tokens, and adds to `extras`. `request` names an instance of a kernel template to add.
pub fn from_cuda(
    unit: &mut Preprocessed,
    environment: &Environment<'_>,
    purpose: Purpose,
    request: Option<&str>,
    extras: &mut Extras,
) -> Result<(), Vec<Fault>> {
    let (fragments, end) = (
        tokens::fragments(unit, request).map_err(|it| vec![it])?,
        unit.tokens[unit.tokens.len() - 1],
    );
    let translate = || {
        let tokens = Tokens::new(unit, &fragments).map_err(|it| vec![it])?;
        Translator::new(&tokens, environment, purpose).translate_unit(extras)
    };
    let text = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, translate);
        let thread = thread.map_err(|cause| {
            vec![Fault::new(
                end.pos,
                format!("cannot start a thread: {cause}"),
            )]
        })?;
        thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })?;
    lex(text, unit, end).map_err(|it| vec![it])?;
    let is_double = |token: &&Token| match (token.kind, unit.names.text(token.name)) {
        (Kind::Number, text) => {
            environment.rounds_literals && text.contains(['.', 'e']) && !text.ends_with('f')
        }
        (_, text) => text
            .strip_prefix("double")
            .is_some_and(|lanes| matches!(lanes, "" | "2")),
    };
    match unit
        .tokens
        .iter()
        .filter(|_| !environment.device.has_doubles)
        .find(is_double)
    {
        Some(token) => Err(vec![Fault::new(
            token.pos,
            "this needs a `double`, and the device lacks `cl_khr_fp64`",
        )]),
        None => Ok(()),
    }
}

fn lex(
    Text {
        text,
        places,
        pragmas,
    }: Text,
    unit: &mut Preprocessed,
    end: Token,
) -> Result<(), Fault> {
    let start = places.first().map_or(end.pos, |&(_, pos)| pos);
    let extensions = [
        ("atom_", "int64_base_atomics"),
        ("write_only image3d_t", "3d_image_writes"),
    ];
    let extensions = extensions
        .iter()
        .filter(|(word, _)| text.contains(word))
        .map(|(_, name)| format!("OPENCL EXTENSION cl_khr_{name} : enable"));
    let first = IGNORED_WARNINGS
        .iter()
        .map(|name| format!("clang diagnostic ignored \"-W{name}\""))
        .chain(extensions);
    let pragmas: Vec<_> = first.map(|text| (0, text)).chain(pragmas).collect();
    let (mut lexer, mut pos) = (Lexer::new(text.into(), Pos(0)), start);
    let (mut places, mut pragmas) = (
        places.into_iter().peekable(),
        pragmas.into_iter().peekable(),
    );
    (unit.tokens, unit.directives, unit.needs_library) = (Vec::new(), Vec::new(), false);
    loop {
        let token = lexer.next(&mut unit.names)?;
        let offset_bytes = token.pos.0 as usize;
        pos = std::iter::from_fn(|| places.next_if(|&(from, _)| from <= offset_bytes))
            .last()
            .map_or(pos, |(_, pos)| pos);
        while let Some((_, text)) = pragmas.next_if(|&(from, _)| from <= offset_bytes) {
            unit.directives.push(Directive {
                before: unit.tokens.len(),
                text: format!("#pragma {text}"),
                pos,
            });
        }
        unit.tokens.push(if token.kind == Kind::End {
            end
        } else {
            Token { pos, ..token }
        });
        if token.kind == Kind::End {
            return Ok(());
        }
    }
}
