//! Finds symbols by name, and describes them in the header's structs.

use std::ffi::{CString, c_char};
use std::ptr::null;

use opencl_sys::{CL_INVALID_ARG_VALUE, cl_bool};
use symbols_source::layout::path::symbol_names;
use symbols_source::{Directory, nearest};

use crate::error::{Result, fail};
use crate::plan::{Part, Plan, TypeKind};

/// The header's `symbols_type`.
#[repr(C)]
pub struct TypeInfo {
    kind: TypeKind,
    name: *const c_char,
    size_bytes: usize,
    count: usize,
    element: *const TypeInfo,
    members: *const MemberInfo,
}

/// The header's `symbols_member`.
#[repr(C)]
pub struct MemberInfo {
    name: *const c_char,
    offset_bytes: usize,
    ty: *const TypeInfo,
}

/// The header's `symbols_info`.
#[repr(C)]
pub struct SymbolInfo {
    name: *const c_char,
    ty: *const TypeInfo,
    offset_bytes: usize,
    is_constant: cl_bool,
}

pub struct Listing {
    /// The slots that each name may mean. A function's `static` variable is here with and without the function's name.
    slots: Directory,
    /// The visible symbols, in order.
    pub symbols: Vec<SymbolInfo>,
    /// The symbols' names, by slot.
    names: Vec<CString>,
    types: Vec<TypeInfo>,
    /// What the types point to.
    _members: Vec<Vec<MemberInfo>>,
    _texts: Vec<CString>,
}

// SAFETY: its pointers lead only into its own allocations, which never change once it has been made.
unsafe impl Send for Listing {}
// SAFETY: as above.
unsafe impl Sync for Listing {}

fn c_string(text: &str) -> CString {
    CString::new(text).unwrap_or_default()
}

fn visible_names(plan: &Plan) -> impl Iterator<Item = (usize, &str)> + Clone {
    let visible = plan
        .symbols
        .iter()
        .enumerate()
        .filter(|(_, it)| it.is_visible);
    visible.map(|(slot, symbol)| (slot, symbol.name.as_str()))
}

impl Listing {
    pub fn new(plan: &Plan) -> Self {
        let mut texts = Vec::new();
        let mut keep = |text: &str| {
            texts.push(c_string(text));
            texts[texts.len() - 1].as_ptr()
        };
        // Types point to each other, so the vector must never grow past this capacity and move them.
        let mut types = Vec::with_capacity(plan.types.all.len());
        let mut all_members = Vec::new();
        for described in &plan.types.all {
            let members = described.members.iter().map(|member| MemberInfo {
                name: keep(&member.name),
                offset_bytes: member.offset_bytes,
                ty: &raw const types[member.ty],
            });
            let members: Vec<_> = members.collect();
            types.push(TypeInfo {
                kind: described.kind,
                name: keep(&described.name),
                size_bytes: described.size_bytes,
                count: described.elements.map_or(members.len(), |(_, count)| count),
                element: described
                    .elements
                    .map_or(null(), |(ty, _)| &raw const types[ty]),
                members: if members.is_empty() {
                    null()
                } else {
                    members.as_ptr()
                },
            });
            all_members.push(members);
        }
        let mut listing = Self {
            slots: Directory::new(visible_names(plan)),
            symbols: Vec::new(),
            names: plan.symbols.iter().map(|it| c_string(&it.name)).collect(),
            types,
            _members: all_members,
            _texts: texts,
        };
        for (slot, _) in visible_names(plan) {
            let whole = Part::whole(plan.symbols[slot].ty);
            listing.symbols.push(listing.describe(plan, slot, whole));
        }
        listing
    }

    pub fn describe(&self, plan: &Plan, slot: usize, part: Part) -> SymbolInfo {
        SymbolInfo {
            name: self.names[slot].as_ptr(),
            ty: &raw const self.types[part.ty],
            offset_bytes: part.offset_bytes,
            is_constant: plan.symbols[slot].is_constant.into(),
        }
    }

    /// The slot and the part of it that a name means. The longest start of the name that is a symbol's counts, since an
    /// image in a struct is a symbol of its own.
    #[inline]
    pub fn find(&self, plan: &Plan, name: &str) -> Result<(usize, Part)> {
        match *self.slots.find(name) {
            [slot] => Ok((slot, Part::whole(plan.symbols[slot].ty))),
            _ => self.find_part(plan, name),
        }
    }

    fn find_part(&self, plan: &Plan, name: &str) -> Result<(usize, Part)> {
        let mut meanings = symbol_names(name).map(|it| (it, self.slots.find(it)));
        let Some((symbol, slots)) = meanings.find(|(_, slots)| !slots.is_empty()) else {
            let symbol = name.split(['.', '[']).next().unwrap_or_default();
            if plan.table_names.iter().any(|table| table == symbol) {
                fail!(
                    CL_INVALID_ARG_VALUE,
                    "`{symbol}` is a `constant` table, which the host cannot reach; declare it `__constant__`"
                );
            }
            let known = visible_names(plan).map(|(_, name)| name);
            let hint = nearest(name, known.clone()).or_else(|| nearest(symbol, known));
            let hint = hint
                .map(|it| format!("; did you mean `{it}`?"))
                .unwrap_or_default();
            fail!(
                CL_INVALID_ARG_VALUE,
                "the program has no symbol `{name}`{hint}"
            );
        };
        let &[slot] = slots else {
            let names: Vec<_> = slots
                .iter()
                .map(|&it| plan.symbols[it].name.as_str())
                .collect();
            fail!(
                CL_INVALID_ARG_VALUE,
                "`{symbol}` could be `{}`",
                names.join("` or `")
            );
        };
        Ok((slot, plan.types.part(plan.symbols[slot].ty, symbol, name)?))
    }
}
