//! The kernels, and what the host does with them.

use super::call::{Body, Function};
use super::globals::Role;
use super::place::{PART_LENGTH, Place};
use super::types::{Pointer, Space, Type, UINT};
use super::{Generator, Step, View};

/// Of a kernel that runs as many work-items.
pub const ITEMS: usize = 8;
pub const GROUP_ITEMS: usize = 4;
pub const OUT_LENGTH: usize = ITEMS * PART_LENGTH;
pub const INPUT: [u32; 4] = [0x9e37_79b9, 7, 0xdead_beef, 123_456];

const BARRIER: &str = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);";

impl Generator {
    /// Two kernels, of which the second may call the first. Each is launched twice, with host writes between.
    pub(super) fn kernels_and_steps(&mut self) -> Vec<Step> {
        let [first, second] = self.pick(&[
            [true, false],
            [true, true],
            [true, true],
            [false, true],
            [false, false],
        ]);
        let kernels = [(first, true), (second, false)].map(|(is_parallel, is_callable)| {
            (
                self.kernel(is_parallel, is_callable),
                if is_parallel { ITEMS } else { 1 },
            )
        });
        // Other programs have used the Rust symbols.
        let mut steps = self.writes(true);
        for (kernel, items) in kernels.iter().cycle().take(4).cloned() {
            steps.push(Step::Launch {
                kernel,
                items,
                argument: self.rng.u32(..),
            });
            steps.extend(self.writes(false));
        }
        steps.truncate(
            steps
                .iter()
                .rposition(|step| matches!(step, Step::Launch { .. }))
                .unwrap()
                + 1,
        );
        steps
    }

    /// To all Rust symbols, or else to a few symbols of either kind.
    fn writes(&mut self, is_start: bool) -> Vec<Step> {
        let mut steps = Vec::new();
        for global in self
            .globals
            .clone()
            .iter()
            .filter(|global| global.is_for_the_host())
        {
            let (symbol, is_chosen) = (self.host_symbol(global), self.one_in(8));
            if symbol.view != View::Bytes
                && if is_start {
                    global.is_from_rust()
                } else {
                    is_chosen
                }
            {
                let words = (0..word_count(&global.ty))
                    .map(|_| self.rng.u32(..))
                    .collect();
                steps.push(Step::Write { symbol, words });
            }
        }
        steps
    }

    /// One that another can call has no `local` variable and no barrier.
    fn kernel(&mut self, is_parallel: bool, is_callable: bool) -> String {
        let (calls, count) = if is_callable { (2, 4) } else { (5, 3) };
        self.body = Body {
            is_kernel: true,
            is_parallel,
            calls_left: calls,
            ..Body::default()
        };
        self.body
            .variables
            .extend(Place::own_part("out", Space::Global, "ME"));
        self.body.variables.push(Place::value(
            "in".into(),
            UINT.pointer(Space::Constant, true, INPUT.len()),
        ));
        let (mut text, mut sync) = (String::new(), String::new());
        if !is_callable {
            text += &format!(
                "  SHARED uint tile[{}];\n  uint me = get_local_id(0);\n",
                GROUP_ITEMS * PART_LENGTH
            );
            text += &format!(
                "  for (uint i = 0; i < {PART_LENGTH}; i++) tile[{PART_LENGTH} * me + i] = acc + i;\n"
            );
            self.body
                .variables
                .extend(Place::own_part("tile", Space::Local, "me"));
            text += &self.statements(count);
            if is_parallel {
                let name = self.global_name("sync");
                sync = format!("void {name}(void) {{ {BARRIER} }}\n");
                let barrier = if self.rng.bool() {
                    BARRIER.to_owned()
                } else {
                    format!("{name}();")
                };
                text += &self.exchange(&barrier);
            }
        }
        text += &(self.statements(count) + &self.mix_variables());

        let (name, constant) = (
            self.global_name("kernel"),
            if self.has_opencl_tables { "" } else { "const " },
        );
        let text = format!(
            "{sync}kernel void {name}(global uint *out, constant {constant}uint *in, uint n) {{\n  uint acc = n + ME;\n\
            {text}  out[{PART_LENGTH} * ME] += acc;\n}}\n"
        );
        self.functions.push(Function {
            name: name.clone(),
            text,
            parameters: Vec::new(),
            result: UINT,
            given_spaces: 0,
            is_kernel: true,
            is_pure: false,
            is_parallel,
            inlined: 1 + calls - self.body.calls_left,
        });
        name
    }

    /// Each work-item reads what its neighbour in the group has written, twice, so that a value kept from before a
    /// barrier shows.
    fn exchange(&mut self, barrier: &str) -> String {
        let symbol = self.global_with(Role::Parts);
        let (array, item) = self.pick(&[
            (&*symbol, "ME"),
            (&*symbol, "ME"),
            ("out", "ME"),
            ("tile", "me"),
        ]);
        let index = self.rng.usize(..PART_LENGTH);
        let at = |item: &str| format!("{array}[{PART_LENGTH} * {item} + {index}]");
        let (own, other) = (at(item), at(&format!("({item} ^ 1)")));
        format!("  {own} += acc; {barrier} MIX({other}); {barrier}\n").repeat(2)
    }

    /// A call of the first kernel, whose `out` may be a symbol that it also uses by name.
    pub(super) fn kernel_call(&mut self) -> Option<String> {
        let Body {
            is_kernel,
            is_pure,
            is_parallel,
            ..
        } = self.body;
        if is_pure
            || !(is_kernel || self.features.helpers_call_kernels)
            || !self.one_in(if is_kernel { 8 } else { 2 })
        {
            return None;
        }
        let callee = self.functions.iter().find(|function| function.is_kernel)?;
        let name = (callee.is_parallel || !is_parallel).then(|| callee.name.clone())?;
        self.body.calls_left = self.body.calls_left.saturating_sub(callee.inlined);
        let out = if is_kernel && self.rng.bool() {
            "out".into()
        } else {
            self.global_with(Role::Parts)
        };
        let input = Pointer {
            to: UINT,
            space: Space::Constant,
            is_const: true,
            length: INPUT.len(),
            fallback: None,
        };
        Some(format!(
            "  {name}({out}, {}, acc);\n",
            self.pointer(&input, 0)?
        ))
    }
}

/// Of `uint`s, or of Rust's struct.
fn word_count(ty: &Type) -> usize {
    match ty {
        Type::Array(element, length) => length * word_count(element),
        Type::Record(_) => 3,
        _ => 1,
    }
}
