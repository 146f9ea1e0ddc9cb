//! The device that a program is translated for: its limits, and the faults of its compiler that the translation works around.
//!
//! `driver/profile.rs` in `symbols-runtime` says which driver has which fault.

use serde::Serialize;

/// A zero that no compiler can know to be one. There are never four dimensions.
pub(crate) const UNKNOWN_ZERO: &str = "get_work_dim() / 4";

/// What the translation needs to know of the device.
#[derive(Clone, Debug, Serialize)]
pub struct Device {
    /// The size of a pointer and of `size_t`.
    pub pointer_size_bytes: usize,
    /// Whether it supports `double`.
    pub has_doubles: bool,
    /// Whether it has `cl_khr_int64_base_atomics`.
    pub has_wide_atomics: bool,
    /// Whether neighbouring work-items run in step, so that they do best to touch neighbouring addresses.
    pub is_gpu: bool,
    /// The work-items that a group may have.
    pub most_group_items: usize,
    /// The size of its constant memory.
    pub most_constant_bytes: usize,
    /// The size of its largest buffer.
    pub most_allocation_bytes: usize,
    /// The bytes that a kernel's arguments may take.
    pub most_argument_bytes: usize,
    /// The size up to which an array or struct is faster to read from among the arguments.
    pub most_value_bytes: usize,
    /// The `read_only`, `write_only` and `read_write` images that a kernel may have.
    pub most_images: [usize; 3],
    /// The samplers that a kernel may have.
    pub most_samplers: usize,
    /// Whether it computes with subnormal floats, and does not take them for zero.
    pub has_subnormals: bool,
    /// Whether it has OpenCL C 2.0's fence that is sequentially consistent for all its work-items.
    pub has_device_fences: bool,
    /// Whether kernels can write to 3D images.
    pub writes_3d_images: bool,
    /// Whether its compiler is known to survive an address in a constant initialiser.
    pub initializes_pointers: bool,
    /// Whether its `printf` is known to take any `%s`. The specification promises only string literals.
    pub prints_any_string: bool,
    /// Whether a null pointer to `private` or `local` memory is known to have all its bits zero.
    pub has_zero_nulls: bool,
    /// Whether it takes a pointer with no address space to be generic, even where the language says `private`.
    pub has_generic_default: bool,
    /// Whether it can crash, or reach the wrong bytes, through a pointer that is a direct cast of one of another type.
    pub misreads_cast_pointers: bool,
    /// Whether it can lose a lane of a three-lane vector in `constant` memory.
    pub misreads_constant_triples: bool,
    /// Whether it optimises a kernel's `local` variable as an ordinary global, which all groups can then share, or none.
    pub shares_local_variables: bool,
    /// Whether it cannot run a kernel that has `local` variables as a function of another.
    pub mishandles_called_kernels: bool,
    /// Whether work-items that leave the code after a conditional barrier by different branches all go the way of the first.
    pub misjoins_branches: bool,
    /// Whether it can end the process on a checked kernel that has conditional barriers.
    pub crashes_on_checked_branches: bool,
    /// Whether it can hang, or compute wrong values, in a helper that has a barrier and is not inlined.
    pub miscompiles_called_barriers: bool,
    /// Whether it can miscompile a parked thread's pointer to a `local` variable, unless the pointer is `volatile`.
    pub mishandles_parked_pointers: bool,
    /// Whether its compiler takes it that a store of one type changes no value of another.
    pub assumes_strict_aliasing: bool,
    /// Whether it miscompiles copies of structs, and miscounts the size of a struct that a kernel takes.
    pub mishandles_structs: bool,
    /// Whether it compares a widened `int` with a `long` constant as unsigned.
    pub miscompares_longs: bool,
    /// Whether it ignores an alignment that an attribute gives to a `local` or `private` variable.
    pub ignores_alignment: bool,
    /// Whether it ends the process on a `long long`, and on a struct with a flexible array member.
    pub aborts_on_rare_types: bool,
    /// Whether it adds barriers of its own to the loops of a kernel that has one, and can then miscompile it.
    pub splits_loops: bool,
    /// Whether it also adds barriers to the loops of kernels that have none.
    pub splits_all_loops: bool,
    /// Whether it gives all of a group's work-items one copy of a kernel's struct parameter.
    pub shares_kernel_structs: bool,
    /// Whether it can drop a `fabs` whose result is both compared and given to `fmax`.
    pub misfolds_maxima: bool,
    /// Whether it gives an image's border an alpha of 0, even if its pixels have none.
    pub has_transparent_border: bool,
    /// Whether it can drop the test of one id after it has found another equal to a variable.
    pub misreads_id_equalities: bool,
    /// Whether it lets a helper that only reads a struct parameter see the caller's own object.
    pub shares_argument_copies: bool,
    /// Whether a copy of a `private` object's first member or element can copy all the rest too.
    pub widens_partial_copies: bool,
    /// Whether it can give two `private` variables the same memory, if one is a struct that is first used late.
    pub merges_private_structs: bool,
    /// Whether it can drop a call that it has not inlined, if the helper returns an argument.
    pub drops_returning_calls: bool,
    /// Whether it reads a constant in place of a `private` object, and can then get its alignment or its address space wrong.
    pub misreads_private_constants: bool,
    /// Whether it ends the process on a `private` array of bytes whose initialiser is constant.
    pub aborts_on_constant_bytes: bool,
    /// Whether it gives all bits zero to a null pointer in an initialiser, although that is not its null.
    pub misinitializes_nulls: bool,
    /// Whether it builds generic pointers, but abandons a kernel that makes one.
    pub abandons_generic_pointers: bool,
    /// Whether its `printf` leaves its result unset.
    pub forgets_printf_result: bool,
    /// Whether it miscompiles the guards of CUDA's parked threads, unless their variable is `volatile`.
    pub misfollows_guards: bool,
    /// Whether it keeps a work-item's id in memory across a barrier, unless it cannot see that two calls give the same.
    pub saves_ids: bool,
    /// Whether its compiler allows a kernel 256 work-items in a group, unless AMD's attribute says otherwise.
    pub caps_groups: bool,
    /// Whether it has warps of 32 work-items, and its compiler takes inline PTX.
    pub has_ptx: bool,
}

/// The default is a modest device whose compiler has none of the faults.
impl Default for Device {
    fn default() -> Self {
        Self {
            pointer_size_bytes: 8,
            has_doubles: true,
            has_wide_atomics: true,
            is_gpu: false,
            most_group_items: 1024,
            most_constant_bytes: 64 << 10,
            most_allocation_bytes: 128 << 20,
            most_argument_bytes: 1024,
            most_value_bytes: 0,
            most_images: [128, 8, 0],
            most_samplers: 16,
            has_subnormals: true,
            has_device_fences: false,
            writes_3d_images: false,
            initializes_pointers: false,
            prints_any_string: false,
            has_zero_nulls: true,
            has_generic_default: false,
            misreads_cast_pointers: false,
            misreads_constant_triples: false,
            shares_local_variables: false,
            mishandles_called_kernels: false,
            misjoins_branches: false,
            crashes_on_checked_branches: false,
            miscompiles_called_barriers: false,
            mishandles_parked_pointers: false,
            assumes_strict_aliasing: false,
            mishandles_structs: false,
            miscompares_longs: false,
            ignores_alignment: false,
            aborts_on_rare_types: false,
            splits_loops: false,
            splits_all_loops: false,
            shares_kernel_structs: false,
            misfolds_maxima: false,
            has_transparent_border: false,
            misreads_id_equalities: false,
            shares_argument_copies: false,
            widens_partial_copies: false,
            merges_private_structs: false,
            drops_returning_calls: false,
            misreads_private_constants: false,
            aborts_on_constant_bytes: false,
            misinitializes_nulls: false,
            abandons_generic_pointers: false,
            forgets_printf_result: false,
            misfollows_guards: false,
            saves_ids: false,
            caps_groups: false,
            has_ptx: false,
        }
    }
}

impl Device {
    /// Spells `pointer` for use in a cast. A driver that misreads through casts gets an address that it cannot trace.
    pub(crate) fn address_to_cast(&self, pointer: String) -> String {
        if self.misreads_cast_pointers {
            format!("((uintptr_t){pointer} + {UNKNOWN_ZERO})")
        } else {
            pointer
        }
    }
}
