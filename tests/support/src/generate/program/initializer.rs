//! Initialisers, of globals and of a function's variables.

use super::Generator;
use super::types::Type;

impl Generator {
    /// For the global `name`.
    pub(super) fn constant_initializer(&mut self, ty: &Type, name: &str) -> String {
        self.body.is_static = true;
        let text = self
            .list(ty, name, false, 0)
            .expect("a stored pointer's type comes from a table");
        self.body.is_static = false;
        text
    }

    /// `None` if it has a pointer for which there is nothing to point to.
    pub(super) fn initializer(&mut self, ty: &Type, depth: usize) -> Option<String> {
        self.list(ty, "", false, depth)
    }

    /// An array's first pointer is never null, so that its space can be inferred.
    fn list(&mut self, ty: &Type, path: &str, may_be_null: bool, depth: usize) -> Option<String> {
        let mut items = Vec::new();
        match ty {
            Type::Number(_) if self.body.is_static || self.rng.bool() => {
                return Some(self.literal());
            }
            Type::Number(_) => return Some(self.expression(depth)),
            Type::Vector => {
                let lanes = [(); 4].map(|()| self.literal());
                return Some(format!("UINT4({})", lanes.join(", ")));
            }
            Type::Pointer(pointer)
                if may_be_null && pointer.fallback.is_some() && self.rng.bool() =>
            {
                return Some("0".into());
            }
            Type::Pointer(pointer) => {
                let address = self.pointer(pointer, depth)?;
                self.stored.extend(
                    (self.body.is_static && !self.body.is_aiming)
                        .then(|| [path.to_owned(), address.clone()]),
                );
                return Some(address);
            }
            Type::Array(element, length) => {
                let given = if self.holds_pointer(ty) {
                    *length
                } else {
                    self.rng.usize(*length.min(&2)..=*length)
                };
                for index in 0..given.min(8) {
                    let item = self.list(
                        element,
                        &format!("{path}[{index}]"),
                        may_be_null || index > 0,
                        0,
                    )?;
                    items.push((format!("[{index}]"), item));
                }
            }
            Type::Record(index) => {
                let record = self.records[*index].clone();
                for (index, member) in
                    record
                        .members
                        .iter()
                        .enumerate()
                        .take(if record.is_union { 1 } else { 9 })
                {
                    let item =
                        self.list(member, &format!("{path}.m{index}"), may_be_null, depth)?;
                    items.push((format!(".m{index}"), item));
                }
            }
        }
        let has_designators = self.one_in(4);
        if has_designators {
            self.rng.shuffle(&mut items);
        }
        let item = |(designator, item)| {
            if has_designators {
                format!("{designator} = {item}")
            } else {
                item
            }
        };
        Some(format!(
            "{{ {} }}",
            items.into_iter().map(item).collect::<Vec<_>>().join(", ")
        ))
    }
}
