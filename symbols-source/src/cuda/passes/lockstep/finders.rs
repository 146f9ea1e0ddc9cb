//! Puts together the regions that a kernel needs for its barriers and for its warps.
//!
//! The regions for warps are first searched for a block of any shape. Most kernels have none. The others are
//! searched again with a rank over only the axes that they name, which `warp_numbers` explains. A kernel's launches are
//! restricted only if that saves it a region, since parking is slow.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::dependence::Among;
use super::list::Flat;
use super::loops::Positions;
use super::regions::{self, RegionFinder};
use super::uniformity::Entry;
use super::waits::WaitsByFunction;
use super::warp_numbers;
use crate::cuda::tree::{FunctionId, Linkage, Program};
use crate::interface::launch::ALL_AXES;

/// The lanes of a warp, in a block of any shape.
const ANY_WARP: Among = Among::Warp { axes: ALL_AXES };

#[derive(Default)]
pub struct Regions {
    pub ranges: Vec<Range<usize>>,
    /// This is set if the regions only suffice where a rank over this many axes tells the warps apart.
    pub ranked_axes: Option<usize>,
}

impl Regions {
    /// One region that has the whole list but its last label.
    pub fn everything(flat: &Flat) -> Self {
        let everything = 0..flat.items.len() - 1;
        Self {
            ranges: vec![everything],
            ranked_axes: None,
        }
    }
}

pub struct Finders<'a> {
    /// The finders that some function needs.
    all: FxHashMap<Among, RegionFinder<'a>>,
    /// The axes that each kernel and exported function names. A helper is not here, since its callers see to its regions.
    axes: FxHashMap<FunctionId, usize>,
}

impl<'a> Finders<'a> {
    /// In `order`, each function comes after those that it calls. None may have been rewritten yet.
    pub fn new(program: &Program, order: &[FunctionId], waits: &'a WaitsByFunction) -> Self {
        let mut needed = Vec::new();
        let mut axes = FxHashMap::default();
        for &root in program.units.iter().flat_map(|unit| &unit.roots) {
            let own_waits = waits.of_function(root);
            let mut own_axes = ALL_AXES;
            if own_waits.for_block {
                needed.push(Among::Block);
            }
            if own_waits.for_warp {
                if program.functions[root].linkage == Linkage::Kernel {
                    own_axes = warp_numbers::axes_named(program, root, waits);
                }
                needed.extend([ANY_WARP, Among::Warp { axes: own_axes }]);
            }
            axes.insert(root, own_axes);
        }
        let mut all = FxHashMap::default();
        for among in needed {
            all.entry(among)
                .or_insert_with(|| RegionFinder::new(program, order, waits, among));
        }
        Self { all, axes }
    }

    /// The regions of a function. `flat`, `entry` and `positions` describe that function.
    pub fn regions(
        &mut self,
        program: &mut Program,
        function: FunctionId,
        flat: &Flat,
        entry: &Entry,
        positions: &Positions,
    ) -> Regions {
        let Some(&axes) = self.axes.get(&function) else {
            return Regions::default();
        };
        let mut find = |among| match self.all.get_mut(&among) {
            Some(finder) => finder.regions(program, flat, entry),
            None => Vec::new(),
        };
        let for_block = find(Among::Block);
        let with_block =
            |for_warps| regions::tidied([for_block.clone(), for_warps].concat(), positions);
        let for_any_warp = find(ANY_WARP);
        let can_save_region = axes < ALL_AXES && !for_any_warp.is_empty();
        let for_any_shape = with_block(for_any_warp);
        if can_save_region {
            let for_own_axes = with_block(find(Among::Warp { axes }));
            if for_own_axes != for_any_shape {
                return Regions {
                    ranges: for_own_axes,
                    ranked_axes: Some(axes),
                };
            }
        }
        Regions {
            ranges: for_any_shape,
            ranked_axes: None,
        }
    }
}
