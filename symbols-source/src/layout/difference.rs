//! Says how a type of the source differs from one of Rust's.
//!
//! A name can mean two layouts: CUDA's `float3` has 12 bytes, and Rust's `Float3` has 16. So each side is spelt in its
//! own language.

use super::moved::moved_field;
use super::{Field, Struct, Type};

impl Type {
    /// How Rust writes it, or the type that the host has for it.
    pub fn rust_spelling(&self) -> String {
        match self {
            Self::Void => "T".to_owned(),
            Self::LongLong => "[u64; 2]".to_owned(),
            Self::Scalar(scalar) => scalar.rust_name().to_owned(),
            Self::Vector(scalar, lanes) => format!("{scalar:?}{lanes}"),
            Self::Array(element, Some(length)) => {
                format!("[{}; {length}]", element.rust_spelling())
            }
            Self::Array(element, None) => format!("[{}]", element.rust_spelling()),
            Self::Pointer(target, _) => format!("Ptr<{}>", target.ty.resolved().rust_spelling()),
            Self::Struct(record) => match (record.as_plain(), record.bfloat_name()) {
                (Some(plain), _) => plain.rust_spelling(),
                (_, Some(name)) => name.to_owned(),
                _ => self.to_string(),
            },
            _ => self.to_string(),
        }
    }

    /// How this type, which is the source's, differs from Rust's. The text is empty, or in parentheses after a space.
    pub fn difference(&self, host: &Self) -> String {
        self.explain(host)
            .map(|text| format!(" ({text})"))
            .unwrap_or_default()
    }

    fn explain(&self, host: &Self) -> Option<String> {
        if self.innermost().size_bytes() == host.innermost().size_bytes()
            && let Some(moved) = moved_field(self, host)
        {
            return Some(format!(
                "the field `{}` is at offset {} in the source, and at {} in Rust",
                moved.name, moved.device_offset_bytes, moved.host_offset_bytes
            ));
        }
        if let (Self::Struct(ours), Self::Struct(theirs)) = (self.innermost(), host.innermost())
            && !self.innermost().has_same_members(host.innermost())
        {
            return Some(explain_structs(ours, theirs));
        }
        let (ours, theirs) = self.size_bytes().zip(host.size_bytes())?;
        (ours != theirs).then(|| format!("`{self}` has {ours} bytes, and Rust's type has {theirs}"))
    }
}

fn explain_structs(ours: &Struct, theirs: &Struct) -> String {
    let is_same = |(a, b): &(&Field, &Field)| {
        a.offset_bytes == b.offset_bytes && a.name == b.name && a.ty.has_same_members(&b.ty)
    };
    let pairs = || ours.fields().iter().zip(theirs.fields());
    let same = pairs().take_while(is_same).count();
    let alignments = explain_alignments(ours, theirs);
    if let Some(alignments) = &alignments
        && same == ours.fields().len().max(theirs.fields().len())
    {
        return alignments.clone();
    }
    let lists = format!(
        "the source's struct has {}; Rust's has {}",
        fields(ours, same, Type::to_string),
        fields(theirs, same, Type::rust_spelling)
    );
    // The lists show only the names of the fields' types, which can be the same.
    let first = pairs().nth(same);
    let inside = first
        .filter(|(a, b)| a.offset_bytes == b.offset_bytes && a.name == b.name)
        .and_then(|(a, b)| explain_field(a, b));
    match inside.or(alignments) {
        Some(cause) => format!("{lists}; {cause}"),
        None => lists,
    }
}

fn explain_alignments(ours: &Struct, theirs: &Struct) -> Option<String> {
    let our_bytes = ours.layout()?.align_bytes;
    let their_bytes = theirs.layout()?.align_bytes;
    if our_bytes == their_bytes {
        return None;
    }
    let mut text =
        format!("the source's struct is aligned to {our_bytes} bytes and Rust's to {their_bytes}");
    if our_bytes > their_bytes {
        text += &format!(", so give Rust's `#[repr(C, align({our_bytes}))]`");
    }
    Some(text)
}

fn explain_field(ours: &Field, theirs: &Field) -> Option<String> {
    let name = &ours.name;
    match ours.ty.innermost() {
        Type::Struct(record) if record.as_plain().is_none() => {
            Some(format!("in `{name}`, {}", ours.ty.explain(&theirs.ty)?))
        }
        Type::Struct(_) | Type::Vector(..) => {
            Some(format!("`{name}` needs `{}`", ours.ty.rust_spelling()))
        }
        _ => None,
    }
}

/// A few fields, starting shortly before the one at `first_difference`, and the size.
fn fields(record: &Struct, first_difference: usize, spell: fn(&Type) -> String) -> String {
    const SHOWN: usize = 8;
    let all = record.fields();
    let start = first_difference.saturating_sub(SHOWN / 2);
    let mut entries = Vec::new();
    if start > 0 {
        entries.push("...".to_owned());
    }
    for Field {
        name,
        ty,
        offset_bytes,
    } in all.iter().skip(start).take(SHOWN)
    {
        entries.push(format!("{} {name} at {offset_bytes}", spell(ty)));
    }
    if start + SHOWN < all.len() {
        entries.push("...".to_owned());
    }
    if let Some(layout) = record.layout() {
        entries.push(format!("{} bytes in all", layout.size_bytes));
    }
    entries.join(", ")
}
