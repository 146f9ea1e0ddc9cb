//! Random initialisers: braces, left out or not, designators, strings and vector literals.

use super::Generator;
use super::types::Type;

/// Moves to the part after `path`. Leaves it empty at the end of `root`.
fn advance(root: &Type, path: &mut Vec<usize>) {
    while let Some(index) = path.pop() {
        let parent = root.at(path);
        if index + 1 < parent.parts() && !matches!(parent, Type::Record { is_union: true, .. }) {
            return path.push(index + 1);
        }
    }
}

impl Generator {
    pub(super) fn whole(&mut self, ty: &Type) -> String {
        match *ty {
            Type::Scalar(name) if self.one_in(12) => format!("{{ {} }}", self.number(name)),
            Type::Vector(name, lanes) if self.one_in(4) => {
                format!("{{ {} }}", self.lanes(name, lanes))
            }
            Type::Array(_, length) if ty.is_text() && self.one_in(6) => {
                format!("{{ {} }}", self.string(length))
            }
            _ if ty.is_text() && self.one_in(2) => self.leaf(ty),
            Type::Array(..) | Type::Record { .. } => self.list(ty),
            _ => self.leaf(ty),
        }
    }

    /// A value that does not start with a brace, for a number, a vector or a character array.
    fn leaf(&mut self, ty: &Type) -> String {
        match *ty {
            Type::Scalar(name) => self.number(name),
            Type::Vector(name, _) if self.one_in(8) => self.lane(name),
            Type::Vector(name, lanes) if self.one_in(5) => {
                format!("({name}{lanes})({})", self.lane(name))
            }
            Type::Vector(name, lanes) => format!("({name}{lanes})({})", self.lanes(name, lanes)),
            _ => {
                self.has_bare_string = true;
                self.string(ty.parts())
            }
        }
    }

    fn list(&mut self, root: &Type) -> String {
        let (mut items, mut path) = (Vec::new(), vec![0]);
        let has_designators = self.one_in(2);
        for _ in 0..self.random.usize(1..9) {
            let (mut item, mut is_range) = (String::new(), false);
            if has_designators && (path.is_empty() || self.one_in(2)) {
                (item, is_range) = self.designator(root, &mut path);
            } else if path.is_empty() {
                break;
            }
            if is_range || !self.one_in(3) {
                item += &self.whole(root.at(&path));
            } else {
                while root.at(&path).parts() > 0 && !(root.at(&path).is_text() && self.one_in(2)) {
                    path.push(0);
                }
                item += &self.leaf(root.at(&path));
            }
            let (depth, is_character) = (path.len(), root.at(&path[..path.len() - 1]).is_text());
            advance(root, &mut path);
            // Against the standard, Clang gives a string that follows a designated character to that character's array.
            if is_character && item.starts_with(['[', '.']) && path.len() < depth {
                path.clear();
            }
            items.push(item);
        }
        format!("{{ {}{} }}", items.join(", "), self.pick(&["", "", ","]))
    }

    /// Moves to any part, even one that has a value. Also returns whether the designator ends with a range.
    fn designator(&mut self, root: &Type, path: &mut Vec<usize>) -> (String, bool) {
        let mut text = String::new();
        path.clear();
        loop {
            let parent = root.at(path);
            let index = self.random.usize(..parent.parts());
            path.push(index);
            match parent {
                Type::Record { members, .. } if members[index].0.is_empty() => continue,
                Type::Record { members, .. } => text += &format!(".{}", members[index].0),
                _ if self.one_in(6) => {
                    return (
                        format!("{text}[{} ... {index}] = ", self.random.usize(..=index)),
                        true,
                    );
                }
                _ => text += &format!("[{}{index}]", self.pick(&["", "", "ZERO + ", "ONE * "])),
            }
            if root.at(path).parts() == 0
                || (root.at(path).is_text() && self.has_bare_string)
                || self.one_in(2)
            {
                return (text + " = ", false);
            }
        }
    }

    fn lane(&mut self, name: &str) -> String {
        if self.one_in(2) {
            self.random.u8(..100).to_string()
        } else {
            format!("({name})({})", self.number(name))
        }
    }

    /// Numbers and shorter vectors that come to `count` lanes.
    fn lanes(&mut self, name: &'static str, count: usize) -> String {
        let (mut parts, mut left) = (Vec::new(), count);
        while left > 0 {
            let lanes = Some(self.pick(&[1, 1, 1, 2, 3, 4]))
                .filter(|&lanes| lanes <= left && lanes < count)
                .unwrap_or(1);
            parts.push(match lanes {
                1 if self.one_in(2) => self.number(name),
                1 => self.lane(name),
                _ => format!("({name}{lanes})({})", self.lanes(name, lanes)),
            });
            left -= lanes;
        }
        parts.join(", ")
    }

    /// It may fill the array, and leave no room for its zero.
    fn string(&mut self, most_bytes: usize) -> String {
        let pieces = [
            "a",
            "Z",
            " ",
            "\\n",
            "\\0\" \"",
            "\\377",
            "\\x41\"\"",
            "\\\\",
            "\\\"",
            "'",
            "}",
            ",",
        ];
        format!(
            "\"{}\"",
            (0..self.random.usize(..=most_bytes))
                .map(|_| self.pick(&pieces))
                .collect::<String>()
        )
    }
}
