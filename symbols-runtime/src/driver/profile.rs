//! What is known of each driver beyond the specification. No other code looks at a driver's name.

/// How a driver differs from the others. A driver that has not been run gets the answers that are safe on any.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Profile {
    /// A kernel's buffer argument can be null. The specification allows that, but clvk refuses it.
    pub accepts_null_buffers: bool,
    /// A kernel runs in larger groups than the driver reports for it, up to the device's limit.
    pub understates_group_limit: bool,
    /// Builds that run at the same time can get each other's options.
    pub builds_interfere: bool,
    /// A command that fails on the device stops all work and makes every later wait fail. So a launch needs no event
    /// to show that it failed, and a command of which nothing can be learned any more has ended.
    pub fault_ends_context: bool,
    /// A queue that is in order stays so when one of its commands is cancelled.
    pub keeps_order_after_failure: bool,
    /// Asking for the status of a command that is running waits until it has ended.
    pub queries_wait: bool,
    /// A wait for an event locks its queue, which a blocking call holds for as long as it waits. So a status of complete
    /// must do as a synchronisation point, and by the driver's source it does.
    pub waits_lock_queue: bool,
    /// It writes to a cancelled command's event some time after the commands before it have ended, even if released.
    pub touches_cancelled_events: bool,
    /// A command starts whether or not its queue is flushed.
    pub starts_without_flush: bool,
    /// A transfer that waits inside the driver's call is faster than one with an event. It holds up every other
    /// thread's commands, on any queue.
    pub blocking_is_faster: bool,
    /// A write that blocks can return before other queues see its bytes. The specification allows that.
    pub blocking_writes_return_early: bool,
    /// A buffer that is created with contents gets them at its first use, which waits for all earlier work.
    pub copies_contents_late: bool,
    /// An enqueue waits for the device once its queue holds about this many commands. One with an event counts thrice.
    pub queue_capacity: Option<usize>,
    /// One launch costs less than a few small transfers, and the kernel for that is worth building once it could have been
    /// used so many times.
    pub scatters_after: Option<usize>,
    /// The size up to which an array or struct is faster to read from among a kernel's arguments.
    pub most_value_bytes: usize,
    /// Its compiler survives an address in a constant initialiser.
    pub initializes_pointers: bool,
    /// Its `printf` takes any string for `%s`, and not only a literal.
    pub prints_any_string: bool,
    /// A null pointer to `private` or `local` memory has all its bits zero.
    pub has_zero_nulls: bool,
    /// A pointer with no address space is generic, even in OpenCL C 1.2.
    pub has_generic_default: bool,
    /// Once a build has had `-w` or `-Werror`, all later builds of the process have it.
    pub keeps_warning_options: bool,
    /// Its compiler can crash, or reach the wrong bytes, through a pointer that is a direct cast of one of another type.
    pub misreads_cast_pointers: bool,
    /// It can lose a lane of a three-lane vector in `constant` memory.
    pub misreads_constant_triples: bool,
    /// All groups share a kernel's `local` variable, if the compiler leaves a use of it in another function.
    pub shares_local_variables: bool,
    /// It cannot run a kernel that has `local` variables as a function of another.
    pub mishandles_called_kernels: bool,
    /// It does not know `-cl-uniform-work-group-size`, and has no groups of unequal sizes.
    pub refuses_uniform_option: bool,
    /// It does not know `-g`.
    pub refuses_debug_option: bool,
    /// It loses a kernel's lines when it inlines the kernel into its loops over a group, as it does if it optimises.
    pub loses_inlined_lines: bool,
    /// Work-items that leave the code after a conditional barrier by different branches all go the way of the first.
    pub misjoins_branches: bool,
    /// It can hang, or compute wrong values, in a helper that has a barrier and is not inlined.
    pub miscompiles_called_barriers: bool,
    /// Its compiler takes it that a store of one type changes no value of another.
    pub assumes_strict_aliasing: bool,
    /// It miscompiles copies of `private` structs, and miscounts the size of a struct that a kernel takes.
    pub mishandles_structs: bool,
    /// It compares a widened `int` with a `long` constant as unsigned.
    pub miscompares_longs: bool,
    /// It ignores an alignment that an attribute gives to a `local` or `private` variable.
    pub ignores_alignment: bool,
    /// It ends the process on a `long long`, and on a struct with a flexible array member.
    pub aborts_on_rare_types: bool,
    /// It adds barriers of its own to the loops of a kernel that has one, and can then miscompile it.
    pub splits_loops: bool,
    /// It does that to the loops of other kernels too.
    pub splits_all_loops: bool,
    /// It gives all of a group's work-items one copy of a kernel's struct parameter.
    pub shares_kernel_structs: bool,
    /// It can drop a `fabs` whose result is both compared and given to `fmax`.
    pub misfolds_maxima: bool,
    /// It gives an image's border an alpha of 0, even if its pixels have none.
    pub has_transparent_border: bool,
    /// It can drop the test of one id after it has found another equal to a variable.
    pub misreads_id_equalities: bool,
    /// It lets a helper that only reads a struct parameter see the caller's own object.
    pub shares_argument_copies: bool,
    /// Whether a copy of a `private` object's first member or element can copy all the rest too.
    pub widens_partial_copies: bool,
    /// It can give two `private` variables the same memory, if one is a struct that is first used late.
    pub merges_private_structs: bool,
    /// It can drop a call that it has not inlined, if the helper returns an argument.
    pub drops_returning_calls: bool,
    /// It reads a constant in place of a `private` object, and can then get its alignment or its address space wrong.
    pub misreads_private_constants: bool,
    /// It ends the process on a `private` array of bytes whose initialiser is constant.
    pub aborts_on_constant_bytes: bool,
    /// It gives all bits zero to a null pointer in an initialiser, although that is not its null.
    pub misinitializes_nulls: bool,
    /// It builds generic pointers, but abandons a kernel that makes one.
    pub abandons_generic_pointers: bool,
    /// Its `printf` leaves its result unset.
    pub forgets_printf_result: bool,
    /// It miscompiles the guards of CUDA's parked threads, unless their variable is `volatile`.
    pub misfollows_guards: bool,
    /// It keeps a work-item's id in memory across a barrier, unless it cannot see that two calls give the same.
    pub saves_ids: bool,
    /// It reads memory again after a barrier, in place of a value that was read before it, unless a variable of the
    /// environment says not to.
    pub reloads_after_barriers: bool,
    /// Its optimiser computes wrong values.
    pub miscompiles_when_optimizing: bool,
    /// Two threads must not call it at once, even for different contexts.
    pub is_single_threaded: bool,
    /// Its compiler allows a kernel 256 work-items in a group, unless AMD's attribute says otherwise.
    pub caps_groups: bool,
    /// It keeps the private arrays of a whole group on one thread's stack, and crashes if they do not fit.
    pub stacks_private_arrays: bool,
    /// A program is better built from its text again than from its binary. PoCL compiles every kernel in order to give
    /// one, and has a cache of its own. Oclgrind's reports quote the text.
    pub prefers_text_to_binary: bool,
    /// It reports twice what a kernel's `local` variables take.
    pub counts_local_twice: bool,
    /// It has warps of 32 work-items, and its compiler takes inline PTX.
    pub has_ptx: bool,
    /// A large transfer is faster through pinned memory that up to this many threads fill. Zero if it is not.
    pub copying_threads: usize,
}

impl Profile {
    const UNKNOWN: Self = Self {
        accepts_null_buffers: false,
        understates_group_limit: false,
        builds_interfere: false,
        fault_ends_context: false,
        keeps_order_after_failure: false,
        queries_wait: false,
        waits_lock_queue: false,
        touches_cancelled_events: false,
        starts_without_flush: false,
        blocking_is_faster: false,
        blocking_writes_return_early: true,
        copies_contents_late: false,
        queue_capacity: None,
        scatters_after: None,
        most_value_bytes: 0,
        initializes_pointers: false,
        prints_any_string: false,
        has_zero_nulls: false,
        has_generic_default: false,
        keeps_warning_options: false,
        misreads_cast_pointers: false,
        misreads_constant_triples: false,
        shares_local_variables: false,
        mishandles_called_kernels: false,
        refuses_uniform_option: false,
        refuses_debug_option: false,
        loses_inlined_lines: false,
        misjoins_branches: false,
        miscompiles_called_barriers: false,
        assumes_strict_aliasing: true,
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
        reloads_after_barriers: false,
        miscompiles_when_optimizing: false,
        is_single_threaded: false,
        caps_groups: false,
        stacks_private_arrays: false,
        prefers_text_to_binary: false,
        counts_local_twice: false,
        has_ptx: false,
        copying_threads: 0,
    };

    /// What a kernel's `local` variables take, given what the driver reports for them.
    pub fn local_bytes(&self, reported_bytes: usize) -> usize {
        if self.counts_local_twice {
            reported_bytes / 2
        } else {
            reported_bytes
        }
    }

    pub(super) fn of(platform: &str, platform_version: &str) -> Self {
        match platform {
            "NVIDIA CUDA" => Self {
                accepts_null_buffers: true,
                understates_group_limit: true,
                builds_interfere: true,
                fault_ends_context: true,
                keeps_order_after_failure: true,
                queries_wait: false,
                waits_lock_queue: false,
                touches_cancelled_events: false,
                // Windows gathers commands into batches.
                starts_without_flush: cfg!(target_os = "linux"),
                blocking_is_faster: true,
                blocking_writes_return_early: false,
                copies_contents_late: true,
                queue_capacity: Some(1020),
                scatters_after: Some(64),
                most_value_bytes: 4000,
                // It refuses tables that point into each other, or into themselves.
                initializes_pointers: false,
                prints_any_string: true,
                has_zero_nulls: true,
                has_generic_default: true,
                keeps_warning_options: true,
                misreads_cast_pointers: false,
                misreads_constant_triples: true,
                assumes_strict_aliasing: false,
                refuses_uniform_option: true,
                shares_argument_copies: true,
                widens_partial_copies: true,
                merges_private_structs: true,
                drops_returning_calls: true,
                misreads_private_constants: true,
                has_ptx: true,
                copying_threads: 8,
                ..Self::UNKNOWN
            },
            "rusticl" => Self {
                accepts_null_buffers: true,
                understates_group_limit: true,
                queries_wait: true,
                waits_lock_queue: true,
                misreads_cast_pointers: true,
                assumes_strict_aliasing: false,
                mishandles_structs: true,
                miscompares_longs: true,
                misfollows_guards: true,
                ignores_alignment: true,
                aborts_on_rare_types: true,
                aborts_on_constant_bytes: true,
                misinitializes_nulls: true,
                counts_local_twice: true,
                refuses_debug_option: true,
                ..Self::UNKNOWN
            },
            "Oclgrind" => Self {
                miscompiles_when_optimizing: true,
                is_single_threaded: true,
                refuses_debug_option: true,
                prefers_text_to_binary: true,
                abandons_generic_pointers: true,
                forgets_printf_result: true,
                mishandles_called_kernels: true,
                accepts_null_buffers: true,
                prints_any_string: true,
                has_zero_nulls: true,
                ..Self::UNKNOWN
            },
            "Portable Computing Language" => Self {
                touches_cancelled_events: true,
                scatters_after: Some(2048),
                blocking_writes_return_early: false,
                accepts_null_buffers: true,
                initializes_pointers: true,
                prints_any_string: true,
                has_zero_nulls: true,
                shares_local_variables: true,
                mishandles_called_kernels: true,
                misjoins_branches: true,
                refuses_uniform_option: true,
                // Its default language is OpenCL C 3.0, which has generic pointers from version 4 on.
                has_generic_default: is_pocl_from(4, platform_version),
                splits_loops: true,
                // Later versions merge the calls after they have inlined them, whatever is done.
                saves_ids: !is_pocl_from(4, platform_version),
                has_transparent_border: true,
                splits_all_loops: is_pocl_from(7, platform_version),
                shares_kernel_structs: true,
                misfolds_maxima: is_pocl_from(7, platform_version),
                reloads_after_barriers: is_pocl_from(7, platform_version),
                stacks_private_arrays: true,
                loses_inlined_lines: !is_pocl_from(7, platform_version),
                prefers_text_to_binary: true,
                ..Self::UNKNOWN
            },
            "Intel(R) OpenCL" => Self {
                misreads_id_equalities: true,
                miscompiles_called_barriers: true,
                accepts_null_buffers: true,
                initializes_pointers: true,
                prints_any_string: true,
                has_zero_nulls: true,
                ..Self::UNKNOWN
            },
            "AMD Accelerated Parallel Processing" => Self {
                caps_groups: true,
                ..Self::UNKNOWN
            },
            _ => Self::UNKNOWN,
        }
    }
}

/// Whether a version such as `OpenCL 3.0 PoCL 7.1 Linux` is this one or later. One that cannot be read counts as new.
fn is_pocl_from(major: u32, platform_version: &str) -> bool {
    let mut words = platform_version.split([' ', '.']);
    words.find(|word| word.eq_ignore_ascii_case("pocl"));
    let own = words.next().and_then(|number| number.parse::<u32>().ok());
    own.is_none_or(|own| own >= major)
}

/// Why a device is only chosen if it is asked for by name, if that is so.
pub(super) fn hazard(platform: &str, device: &str) -> Option<&'static str> {
    (platform == "rusticl" && device.starts_with("llvmpipe"))
        .then_some("it ends every loop after 65,535 rounds, with no error")
}
