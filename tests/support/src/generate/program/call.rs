//! Helpers. One is written when a call wants it, for the arguments at hand, and later calls use it with others.

use super::Generator;
use super::place::Place;
use super::types::{Space, Type, UINT};

/// A helper has a copy for each choice of these.
const MOST_GIVEN_SPACES: usize = 3;

#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub text: String,
    /// A `uint n` follows them.
    pub parameters: Vec<Type>,
    pub result: Type,
    /// How many spaces its signature leaves to the caller.
    pub given_spaces: usize,
    pub is_kernel: bool,
    pub is_pure: bool,
    pub is_parallel: bool,
    /// The number of bodies in it once every call is inlined.
    pub inlined: usize,
}

impl Function {
    pub fn name_with(&self, given: impl IntoIterator<Item = Space>) -> String {
        let marks = given
            .into_iter()
            .take(self.given_spaces)
            .flat_map(|space| ['`', space.letter()]);
        self.name.chars().chain(marks).collect()
    }
}

/// What the function that is being written may do. Each has a `uint n` and a `uint acc`, which nothing points to.
#[derive(Default)]
pub struct Body {
    pub variables: Vec<Place>,
    pub is_kernel: bool,
    /// It writes only to its own variables, so an expression can call it.
    pub is_pure: bool,
    /// Many work-items may run it.
    pub is_parallel: bool,
    /// A constant expression is being written.
    pub is_static: bool,
    /// That expression points at variables, not at tables.
    pub is_aiming: bool,
    /// Drivers inline every call, so the time of a build goes by the number of bodies that calls bring in.
    pub calls_left: usize,
}

impl Generator {
    /// A call of an old helper or a new one. `None` if there are no arguments or no room for one.
    pub(super) fn call(
        &mut self,
        result: Option<&Type>,
        is_pure: bool,
        depth: usize,
    ) -> Option<Place> {
        let mut old: Vec<_> = (0..self.functions.len())
            .filter(|&index| self.can_call(index, is_pure))
            .collect();
        self.rng.shuffle(&mut old);
        let reused = old
            .into_iter()
            .take(self.rng.usize(..3))
            .find_map(|index| self.call_again(index, result, depth));
        reused.or_else(|| {
            let (index, given) = self.define_for(result, is_pure)?;
            self.call_with(index, &given, depth)
        })
    }

    fn can_call(&self, index: usize, is_pure: bool) -> bool {
        let (function, body) = (&self.functions[index], &self.body);
        let is_safe = function.is_pure == is_pure && (function.is_parallel || !body.is_parallel);
        is_safe && !function.is_kernel && function.inlined <= body.calls_left
    }

    /// With whichever spaces there are arguments for.
    pub(super) fn call_again(
        &mut self,
        index: usize,
        result: Option<&Type>,
        depth: usize,
    ) -> Option<Place> {
        let spaces = [
            Space::Private,
            Space::Local,
            Space::Global,
            Space::Constant,
            Space::Given(0),
            Space::Given(1),
        ];
        (0..8).find_map(|_| {
            let given = [(); MOST_GIVEN_SPACES].map(|()| self.pick(&spaces));
            let is_wanted =
                result.is_none_or(|result| *result == bind(&self.functions[index].result, &given));
            is_wanted
                .then(|| self.call_with(index, &given, depth))
                .flatten()
        })
    }

    fn call_with(&mut self, index: usize, given: &[Space], depth: usize) -> Option<Place> {
        let function = self.functions[index].clone();
        let types: Vec<_> = function
            .parameters
            .iter()
            .map(|ty| bind(ty, given))
            .chain([UINT])
            .collect();
        // A helper says `const`. Below the first level of a pointer, C does not add or drop that.
        let is_nested = |ty: &Type| matches!(ty, Type::Pointer(to) if matches!(to.to, Type::Pointer(_) | Type::Array(..)));
        let is_constant = given[..function.given_spaces].contains(&Space::Constant);
        if self.has_opencl_tables
            && is_constant
            && types.iter().chain([&function.result]).any(is_nested)
        {
            return None;
        }
        let calls_left = self.body.calls_left;
        self.body.calls_left = calls_left.saturating_sub(function.inlined);
        let Some(arguments) = types
            .iter()
            .map(|ty| self.value(ty, depth))
            .collect::<Option<Vec<_>>>()
        else {
            self.body.calls_left = calls_left;
            return None;
        };
        let text = format!(
            "{}({})",
            function.name_with(given.iter().copied()),
            arguments.join(", ")
        );
        Some(Place::value(text, bind(&function.result, given)))
    }

    /// Chooses a signature from what the caller has. Returns the helper's index, and the caller's spaces for it.
    fn define_for(&mut self, result: Option<&Type>, is_pure: bool) -> Option<(usize, Vec<Space>)> {
        if self.body.calls_left == 0 {
            return None;
        }
        let mut parameters: Vec<_> = (0..self.rng.usize(..3))
            .filter_map(|_| self.any_compound_type())
            .collect();
        let result = match result {
            Some(result) => result.clone(),
            None if self.rng.bool() => self.any_compound_type()?,
            None => self.rng.choice(parameters.clone()).unwrap_or(UINT),
        };
        // Otherwise the result can only come from a global.
        if result != UINT && !parameters.contains(&result) && !self.one_in(3) {
            parameters.push(result.clone());
        }
        let (mut given, keeps_shared_spaces) = (Vec::new(), self.one_in(4));
        let mut generalise = |space| {
            if keeps_shared_spaces && matches!(space, Space::Global | Space::Constant) {
                return space;
            }
            given.extend((!given.contains(&space)).then_some(space));
            Space::Given(given.iter().position(|&other| other == space).unwrap())
        };
        let parameters: Vec<_> = parameters
            .iter()
            .map(|ty| ty.map_spaces(&mut generalise))
            .collect();
        let is_from_global = matches!(&result, Type::Pointer(pointer)
            if matches!(pointer.space, Space::Global | Space::Constant) && parameters.is_empty());
        let result = if is_from_global {
            result
        } else {
            result.map_spaces(&mut generalise)
        };
        let is_possible = parameters
            .iter()
            .chain([&result])
            .all(|ty| self.can_be_passed(ty));
        if !is_possible || given.len() > MOST_GIVEN_SPACES {
            return None;
        }

        let (is_parallel, calls_left) = (
            self.body.is_parallel || self.one_in(4),
            (self.body.calls_left - 1).min(2),
        );
        let caller = std::mem::replace(
            &mut self.body,
            Body {
                is_pure,
                is_parallel,
                calls_left,
                ..Body::default()
            },
        );
        let function = self.helper(parameters, result, given.len());
        self.body = caller;
        self.functions.push(function?);
        Some((self.functions.len() - 1, given))
    }

    fn helper(
        &mut self,
        parameters: Vec<Type>,
        result: Type,
        given_spaces: usize,
    ) -> Option<Function> {
        let Body {
            is_pure,
            is_parallel,
            calls_left,
            ..
        } = self.body;
        let mut declared = String::new();
        for ty in &parameters {
            let name = self.local_name("a");
            declared += &(self.declare(ty, "", &name) + ", ");
            self.body
                .variables
                .push(Place::variable(&name, ty.clone(), Space::Private, true));
        }
        // Copies of a helper that are written out would each have their own.
        let statics = if given_spaces == 0 || self.features.inference {
            self.static_variable()
        } else {
            String::new()
        };
        let count = self.rng.usize(..3) + usize::from(!is_pure);
        let (statements, mixed) = (self.statements(count), self.mix_variables());
        let returned = if result == UINT {
            "acc".into()
        } else {
            self.value(&result, 1)?
        };

        let (name, inlined) = (
            self.global_name("helper"),
            1 + calls_left - self.body.calls_left,
        );
        let (text, is_kernel) = (String::new(), false);
        let mut function = Function {
            name,
            text,
            parameters,
            result,
            given_spaces,
            is_kernel,
            is_pure,
            is_parallel,
            inlined,
        };
        let name = function.name_with((0..).map(Space::Given));
        let header = self.declare(&function.result, "", &format!("{name}({declared}uint n)"));
        let storage = self.pick(&[
            "",
            "static ",
            "static inline ",
            "__device__ ",
            "static __attribute__((noinline)) ",
        ]);
        function.text = format!(
            "{storage}{header} {{\n{statics}  uint acc = n;\n{statements}{mixed}  return {returned};\n}}\n"
        );
        Some(function)
    }

    fn static_variable(&mut self) -> String {
        let (name, ty) = (self.local_name("s"), UINT.array(2));
        let (qualifier, space) = match self.rng.u8(..10) {
            0 => (self.qualifiers(Space::Constant, true), Space::Constant),
            1 | 2 if !self.body.is_pure && !self.body.is_parallel => {
                (self.qualifiers(Space::Global, false), Space::Global)
            }
            _ => return String::new(),
        };
        self.body
            .variables
            .push(Place::variable(&name, ty, space, space == Space::Global));
        format!(
            "  static {qualifier}uint {name}[2] = {{ {}, {} }};\n",
            self.literal(),
            self.literal()
        )
    }
}

fn bind(ty: &Type, given: &[Space]) -> Type {
    ty.map_spaces(&mut |space| {
        if let Space::Given(index) = space {
            given[index]
        } else {
            space
        }
    })
}
