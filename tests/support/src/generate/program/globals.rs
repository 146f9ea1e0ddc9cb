//! What a program declares at file scope, and the Rust symbols that all programs share.

use super::kernel::OUT_LENGTH;
use super::place::Place;
use super::types::{NUMBERS, Pointer, Record, Space, Type, UINT};
use super::{Generator, Symbol, View};

/// The Rust symbols in plain C. The test declares them in Rust.
pub const RUST_SYMBOLS: &str = "typedef struct { uchar m0[2]; ushort m1; uint m2[2]; } RustCell;
uint rust_word, rust_row[4], rust_slice[4], rust_gain, rust_table[40], rust_parts[32], rust_counter;
RustCell rust_cells[2];
";

/// Who may write to it.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// A kernel that runs as one work-item.
    Variable,
    /// The same, but it is sized at run time, so it is only used as a pointer.
    Slice,
    /// The same, but it holds pointers to variables. Many work-items cannot follow those, and the host ignores it.
    Aim,
    /// Each work-item has a part of it.
    Parts,
    /// Many work-items add to it, and then none may read it.
    Counter,
    /// Only the host.
    Setting,
    /// Nobody. It is in `constant` memory.
    Table,
}

#[derive(Clone)]
pub struct Global {
    pub name: String,
    pub ty: Type,
    pub role: Role,
}

impl Global {
    pub fn is_from_rust(&self) -> bool {
        self.name.starts_with("rust_")
    }

    pub fn is_for_the_host(&self) -> bool {
        !matches!(self.role, Role::Table | Role::Aim)
    }

    /// How a function can reach it.
    pub fn places(&self, is_parallel: bool) -> Vec<Place> {
        let whole =
            |space, is_writable| Place::variable(&self.name, self.ty.clone(), space, is_writable);
        match self.role {
            Role::Slice => vec![Place::value(
                self.name.clone(),
                UINT.pointer(Space::Global, is_parallel, 4),
            )],
            Role::Parts if is_parallel => Place::own_part(&self.name, Space::Global, "ME").into(),
            Role::Counter | Role::Aim if is_parallel => Vec::new(),
            Role::Variable | Role::Aim | Role::Parts | Role::Counter => {
                vec![whole(Space::Global, !is_parallel)]
            }
            Role::Setting => vec![whole(Space::Global, false)],
            Role::Table => vec![whole(Space::Constant, false)],
        }
    }
}

impl Generator {
    pub(super) fn declare_globals(&mut self) -> String {
        self.add_rust_symbols();
        let mut text: String = (0..2).map(|_| self.plain_record()).collect();
        let roles = [
            Role::Variable,
            Role::Variable,
            Role::Variable,
            Role::Setting,
            Role::Table,
            Role::Table,
        ];
        let random = roles.map(|role| (self.plain_type(2), role));
        let fixed = [
            (UINT.array(8), Role::Table),
            (UINT.array(OUT_LENGTH), Role::Parts),
            (UINT, Role::Counter),
        ];
        text.extend(
            fixed
                .into_iter()
                .chain(random)
                .map(|(ty, role)| self.global(ty, role)),
        );
        if self.one_in(24) {
            // This takes the tables of the whole source over the size at which they are lifted by default.
            let name = self.global_name("large");
            let qualifiers = self.qualifiers(Space::Constant, true);
            text += &format!("{qualifiers}uint {name}[17000] = {{ 1, 2, 3, [16999] = 4 }};\n");
            self.globals.push(Global {
                name,
                ty: UINT.array(17_000),
                role: Role::Table,
            });
        }
        if self.features.stored_pointers {
            text.extend((0..self.rng.usize(1..=3)).map(|_| self.table_of_pointers()));
            text.extend((0..self.rng.usize(..3)).map(|_| self.symbol_of_pointers()));
        }
        // Only variables of functions have these types.
        for space in [
            Space::Global,
            self.pick(&[Space::Private, Space::Private, Space::Local]),
        ] {
            let members = vec![
                UINT.pointer(space, self.rng.bool(), self.rng.usize(1..=2)),
                UINT,
            ];
            text += &self.record(members, false, "");
        }
        text
    }

    fn add_rust_symbols(&mut self) {
        let members = vec![
            Type::Number("uchar").array(2),
            Type::Number("ushort"),
            UINT.array(2),
        ];
        self.records.push(Record {
            name: "RustCell".into(),
            members,
            is_union: false,
            has_addressable_members: true,
        });
        let symbols = [
            ("rust_word", UINT, Role::Variable),
            ("rust_row", UINT.array(4), Role::Variable),
            ("rust_slice", UINT.array(4), Role::Slice),
            ("rust_cells", Type::Record(0).array(2), Role::Variable),
            ("rust_gain", UINT, Role::Setting),
            ("rust_table", UINT.array(40), Role::Setting),
            ("rust_parts", UINT.array(OUT_LENGTH), Role::Parts),
            ("rust_counter", UINT, Role::Counter),
        ];
        self.globals.extend(symbols.map(|(name, ty, role)| Global {
            name: name.into(),
            ty,
            role,
        }));
    }

    /// A type with no pointer in it.
    pub(super) fn plain_type(&mut self, depth: usize) -> Type {
        let index = self.rng.usize(..self.records.len());
        match self.rng.u8(..9) {
            0..3 if depth > 0 => self.plain_type(depth - 1).array(self.rng.usize(2..=3)),
            3..6 if !self.holds_pointer(&Type::Record(index)) => Type::Record(index),
            6 => Type::Vector,
            _ => self.pick(&NUMBERS),
        }
    }

    fn plain_record(&mut self) -> String {
        let count = self.rng.usize(2..=4);
        match self.rng.u8(..6) {
            0 => self.record(
                vec![
                    UINT.array(2),
                    Type::Number("uchar").array(8),
                    Type::Number("ulong"),
                ],
                true,
                "",
            ),
            1 => {
                let members = (0..count).map(|_| self.pick(&NUMBERS)).collect();
                self.record(members, false, "__attribute__((packed)) ")
            }
            choice => {
                let members = (0..count).map(|_| self.plain_type(1)).collect();
                self.record(
                    members,
                    false,
                    if choice == 2 {
                        "__attribute__((aligned(32))) "
                    } else {
                        ""
                    },
                )
            }
        }
    }

    fn record(&mut self, members: Vec<Type>, is_union: bool, attribute: &str) -> String {
        let has_addressable_members = !is_union && !attribute.contains("packed");
        let is_left_out = attribute.contains("packed") && !self.features.packed_structs;
        let attribute = if is_left_out { "" } else { attribute };
        let (name, keyword) = (
            self.global_name("T"),
            if is_union { "union" } else { "struct" },
        );
        self.records.push(Record {
            name: name.clone(),
            members: members.clone(),
            is_union,
            has_addressable_members,
        });
        let member =
            |(ty, index): (&Type, usize)| self.declare(ty, "", &format!("m{index}")) + "; ";
        let members: String = members.iter().zip(0..).map(member).collect();
        format!("typedef {keyword} {name} {name};\n{keyword} {attribute}{name} {{ {members}}};\n")
    }

    fn global(&mut self, ty: Type, role: Role) -> String {
        let name = self.global_name(if role == Role::Table {
            "table"
        } else {
            "symbol"
        });
        // A table is in scope in its own initialiser.
        self.globals.push(Global {
            name: name.clone(),
            ty: ty.clone(),
            role,
        });
        let (storage, qualifiers) = match role {
            Role::Table => (
                self.pick(&["", "static "]),
                self.qualifiers(Space::Constant, true),
            ),
            Role::Setting => ("__constant__ ", String::new()),
            _ => (
                self.pick(&["__device__ ", "static __device__ ", "global ", ""]),
                String::new(),
            ),
        };
        let declaration = self.declare(&ty, &qualifiers, &name);
        if !matches!(role, Role::Table | Role::Aim) && self.one_in(4) {
            return format!("{storage}{declaration};\n");
        }
        format!(
            "{storage}{declaration} = {};\n",
            self.constant_initializer(&ty, &name)
        )
    }

    /// A pointer into a table or a variable that is already declared.
    fn stored_pointer(&mut self) -> Type {
        self.body.is_static = true;
        let mut pointer = self.any_pointer().expect("there is a table");
        if self.one_in(3) {
            pointer.fallback = self.pointer(&pointer, 0);
        }
        self.body.is_static = false;
        Type::Pointer(pointer.into())
    }

    fn table_of_pointers(&mut self) -> String {
        let (pointer, length) = (self.stored_pointer(), self.rng.usize(2..=4));
        match self.rng.u8(..6) {
            0 => self.global(pointer, Role::Table),
            1 | 2 => self.global(pointer.array(length), Role::Table),
            choice => {
                let own = Type::Record(self.records.len());
                let mut members = vec![self.pick(&NUMBERS), pointer];
                if choice == 3 {
                    let next = Pointer {
                        to: own.clone(),
                        space: Space::Constant,
                        is_const: true,
                        length: 1,
                        fallback: None,
                    };
                    members.push(Type::Pointer(next.into()));
                } else if self.one_in(3) {
                    members.push(self.stored_pointer().array(2));
                }
                self.rng.shuffle(&mut members);
                self.record(members, false, "") + &self.global(own.array(length), Role::Table)
            }
        }
    }

    fn symbol_of_pointers(&mut self) -> String {
        self.body.is_aiming = true;
        let pointer = self.stored_pointer();
        let text = match self.rng.u8(..3) {
            0 => self.global(pointer, Role::Aim),
            1 => self.global(pointer.array(2), Role::Aim),
            _ => {
                let own = Type::Record(self.records.len());
                self.record(vec![UINT, pointer], false, "") + &self.global(own, Role::Aim)
            }
        };
        self.body.is_aiming = false;
        text
    }

    pub(super) fn host_symbols(&self) -> Vec<Symbol> {
        let symbols = self
            .globals
            .iter()
            .filter(|global| global.is_for_the_host());
        let symbols = symbols.map(|global| self.host_symbol(global));
        symbols
            .filter(|symbol| symbol.view != View::Bytes || self.features.byte_copies)
            .collect()
    }

    pub(super) fn host_symbol(&self, global: &Global) -> Symbol {
        let view = match &global.ty {
            ty if *ty == UINT => View::Word,
            ty if *ty.innermost() == UINT || global.is_from_rust() => View::Words,
            _ => View::Bytes,
        };
        Symbol {
            name: global.name.clone(),
            view,
            parts: self.parts(&global.ty, global.name.clone()),
        }
    }

    fn parts(&self, ty: &Type, path: String) -> Vec<String> {
        match ty {
            Type::Array(element, length) if matches!(ty.innermost(), Type::Record(_)) => (0
                ..*length)
                .flat_map(|index| self.parts(element, format!("{path}[{index}]")))
                .collect(),
            Type::Record(index) => {
                let members = self.records[*index].members.iter().enumerate();
                members
                    .flat_map(|(index, member)| self.parts(member, format!("{path}.m{index}")))
                    .collect()
            }
            _ => vec![path],
        }
    }
}
