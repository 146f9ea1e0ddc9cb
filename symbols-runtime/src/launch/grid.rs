//! The work-items of a launch.

use crate::driver::{Device, KernelLimits, NdRange};
use crate::{Error, Result};

/// The work-items of a launch, in one to three dimensions. Each size is a `usize`, `[usize; 2]` or `[usize; 3]`.
///
/// The global size counts work-items, not groups as CUDA's grid does. A grid with a global size of zero runs nothing.
///
/// ```
/// # use symbols_runtime::Grid;
/// let grid = Grid::new([640, 480]).local([16, 16]).offset([0, 32]);
/// assert_eq!(Grid::groups(4, 256), Grid::new(1024).local(256));
/// assert_eq!(Grid::covering([1000, 3], [256, 1]), Grid::new([1024, 3]).local([256, 1]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Grid {
    global: Size,
    local: Option<Size>,
    offset: Option<Size>,
}

/// One to three numbers, one for each dimension of a [`Grid`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Size {
    dimensions: usize,
    values: [usize; 3],
}

impl Size {
    fn padded(self, unused: usize) -> [usize; 3] {
        std::array::from_fn(|axis| {
            if axis < self.dimensions {
                self.values[axis]
            } else {
                unused
            }
        })
    }
}

impl std::fmt::Debug for Size {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.values[..self.dimensions].fmt(f)
    }
}

macro_rules! sizes {
    ($($ty:ty, $pattern:pat => $dimensions:literal $values:expr;)*) => {$(
        impl From<$ty> for Size {
            fn from($pattern: $ty) -> Self {
                Self { dimensions: $dimensions, values: $values }
            }
        }

        impl From<$ty> for Grid {
            fn from(global: $ty) -> Self {
                Self::new(global)
            }
        }
    )*};
}

sizes! {
    usize, x => 1 [x, 0, 0];
    [usize; 1], [x] => 1 [x, 0, 0];
    [usize; 2], [x, y] => 2 [x, y, 0];
    [usize; 3], values => 3 values;
}

impl Grid {
    /// A grid of this many work-items. The driver chooses the size of a group, unless the kernel requires one.
    pub fn new(global: impl Into<Size>) -> Self {
        Self {
            global: global.into(),
            local: None,
            offset: None,
        }
    }

    /// A grid of `groups` work-groups of `local` work-items, as CUDA's `<<<groups, local>>>` is.
    pub fn groups<S: Into<Size>>(groups: S, local: S) -> Self {
        Self::scaled(groups.into(), local.into(), usize::saturating_mul)
    }

    /// The smallest grid of whole work-groups that has at least `items`. The kernel must ignore the excess.
    pub fn covering<S: Into<Size>>(items: S, local: S) -> Self {
        Self::scaled(items.into(), local.into(), |items, local| {
            items.div_ceil(local.max(1)).saturating_mul(local.max(1))
        })
    }

    fn scaled(size: Size, local: Size, global: fn(usize, usize) -> usize) -> Self {
        let values = std::array::from_fn(|axis| global(size.values[axis], local.values[axis]));
        Self::new(Size { values, ..size }).local(local)
    }

    /// Sets the size of a work-group, which must divide the global size.
    pub fn local(self, local: impl Into<Size>) -> Self {
        Self {
            local: Some(local.into()),
            ..self
        }
    }

    /// Sets the first value of `get_global_id`.
    pub fn offset(self, offset: impl Into<Size>) -> Self {
        Self {
            offset: Some(offset.into()),
            ..self
        }
    }

    pub(super) fn is_empty(self) -> bool {
        self.global.padded(1).contains(&0)
    }

    /// The size of a group, unless that is left to the driver.
    pub(super) fn group_size(self) -> Option<[usize; 3]> {
        self.local.map(|local| local.padded(1))
    }

    /// Checks the grid against a kernel's limits, and gives it in the driver's form.
    pub(super) fn check(self, kernel: &KernelLimits, device: &Device) -> Result<NdRange> {
        let Self {
            global: size,
            local,
            offset,
        } = self;
        for (what, other) in [("local size", local), ("offset", offset)] {
            if let Some(other) = other
                && other.dimensions != size.dimensions
            {
                return Err(Error::invalid(format!(
                    "the global size {size:?} and the {what} {other:?} differ in dimensions"
                )));
            }
        }
        let global = size.padded(1);
        let offset = offset.map_or([0; 3], |offset| offset.padded(0));
        let largest_size_t =
            usize::MAX >> (usize::BITS as usize).saturating_sub(8 * device.pointer_size_bytes);
        let fits = |value: Option<usize>| value.is_some_and(|value| value <= largest_size_t);
        if !fits(product(global))
            || !(0..3).all(|axis| fits(global[axis].checked_add(offset[axis])))
        {
            return Err(Error::limit(format!(
                "the grid {self:?} is too large for the device's `size_t`"
            )));
        }
        let group = local.map(|local| local.padded(1)).or(kernel.required_group);
        if let Some(group) = group {
            check_group(size, group, kernel, device)?;
        }
        Ok(NdRange {
            dimensions: size.dimensions,
            global,
            local: group,
            offset,
        })
    }
}

fn product(sizes: [usize; 3]) -> Option<usize> {
    sizes.into_iter().try_fold(1, usize::checked_mul)
}

fn check_group(
    global: Size,
    group: [usize; 3],
    kernel: &KernelLimits,
    device: &Device,
) -> Result<()> {
    let local = Size {
        values: group,
        ..global
    };
    if let Some(required) = kernel.required_group
        && required != local.padded(1)
    {
        return Err(Error::invalid(format!(
            "it requires the local size {required:?}, which the grid {global:?} with {local:?} does not have"
        )));
    }
    if group.contains(&0)
        || (0..3).any(|axis| group[axis] > 1 && !global.padded(1)[axis].is_multiple_of(group[axis]))
    {
        let advice = "the global size counts work-items, not groups; round it up and test the bound in the kernel";
        return Err(Error::invalid(format!(
            "the local size {local:?} does not divide the global size {global:?} ({advice})"
        )));
    }
    let most_items = kernel.most_group_items;
    let most_sizes = device.most_group_sizes;
    if product(group).is_none_or(|items| items > most_items)
        || (0..3).any(|axis| group[axis] > most_sizes[axis])
    {
        let message = format!(
            "the local size {local:?} is over the device's limit of {most_sizes:?}, or of {most_items} in all for this kernel"
        );
        return Err(Error::limit(message));
    }
    Ok(())
}
