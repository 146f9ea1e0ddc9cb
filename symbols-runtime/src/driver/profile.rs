//! What is known of each driver beyond the specification. No other code looks at a driver's name.
//!
//! Each fact is a field of one of two structs. [`Profile`] has those that change how the runtime calls the driver. The
//! translator's [`Device`] has those that change the generated text.

use symbols_source::Device;

/// How a driver's behaviour differs from the others'. A driver that has not been run gets the answers that are safe on any.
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
    /// The driver writes to a cancelled command's event some time after the commands before it have ended, even if released.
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
    /// Once a build has had `-w` or `-Werror`, all later builds of the process have it.
    pub keeps_warning_options: bool,
    /// The driver does not know `-cl-uniform-work-group-size`, and has no groups of unequal sizes.
    pub refuses_uniform_option: bool,
    /// The driver does not know `-g`.
    pub refuses_debug_option: bool,
    /// The driver loses a kernel's lines when it inlines the kernel into its loops over a group, as it does if it optimises.
    pub loses_inlined_lines: bool,
    /// The driver reads memory again after a barrier, in place of a value that was read before it, unless a variable of the
    /// environment says not to.
    pub reloads_after_barriers: bool,
    /// Its optimiser computes wrong values.
    pub miscompiles_when_optimizing: bool,
    /// Two threads must not call it at once, even for different contexts.
    pub is_single_threaded: bool,
    /// The driver keeps the private arrays of a whole group on one thread's stack, and crashes if they do not fit.
    pub stacks_private_arrays: bool,
    /// A program is better built from its text again than from its binary. PoCL compiles every kernel in order to give
    /// one, and has a cache of its own. Oclgrind's reports quote the text.
    pub prefers_text_to_binary: bool,
    /// The driver reports twice what a kernel's `local` variables take.
    pub counts_local_twice: bool,
    /// A large transfer is faster through pinned memory that up to this many threads fill. Zero means that it is not faster.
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
        keeps_warning_options: false,
        refuses_uniform_option: false,
        refuses_debug_option: false,
        loses_inlined_lines: false,
        reloads_after_barriers: false,
        miscompiles_when_optimizing: false,
        is_single_threaded: false,
        stacks_private_arrays: false,
        prefers_text_to_binary: false,
        counts_local_twice: false,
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
}

/// The drivers that the library tells apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Driver {
    Nvidia,
    Rusticl,
    Oclgrind,
    Pocl { major: u32 },
    Intel,
    Amd,
    Unknown,
}

impl Driver {
    pub fn of(platform: &str, platform_version: &str) -> Self {
        match platform {
            "NVIDIA CUDA" => Self::Nvidia,
            "rusticl" => Self::Rusticl,
            "Oclgrind" => Self::Oclgrind,
            "Portable Computing Language" => Self::Pocl {
                major: pocl_major_version(platform_version),
            },
            "Intel(R) OpenCL" => Self::Intel,
            "AMD Accelerated Parallel Processing" => Self::Amd,
            _ => Self::Unknown,
        }
    }

    pub fn profile(self) -> Profile {
        match self {
            Self::Nvidia => Profile {
                accepts_null_buffers: true,
                understates_group_limit: true,
                builds_interfere: true,
                fault_ends_context: true,
                keeps_order_after_failure: true,
                // Windows gathers commands into batches.
                starts_without_flush: cfg!(target_os = "linux"),
                blocking_is_faster: true,
                blocking_writes_return_early: false,
                copies_contents_late: true,
                queue_capacity: Some(1020),
                scatters_after: Some(64),
                keeps_warning_options: true,
                refuses_uniform_option: true,
                copying_threads: 8,
                ..Profile::UNKNOWN
            },
            Self::Rusticl => Profile {
                accepts_null_buffers: true,
                understates_group_limit: true,
                queries_wait: true,
                waits_lock_queue: true,
                counts_local_twice: true,
                refuses_debug_option: true,
                ..Profile::UNKNOWN
            },
            Self::Oclgrind => Profile {
                miscompiles_when_optimizing: true,
                is_single_threaded: true,
                refuses_debug_option: true,
                prefers_text_to_binary: true,
                accepts_null_buffers: true,
                ..Profile::UNKNOWN
            },
            Self::Pocl { major } => Profile {
                touches_cancelled_events: true,
                scatters_after: Some(2048),
                blocking_writes_return_early: false,
                accepts_null_buffers: true,
                refuses_uniform_option: true,
                reloads_after_barriers: major >= 7,
                stacks_private_arrays: true,
                loses_inlined_lines: major < 7,
                prefers_text_to_binary: true,
                ..Profile::UNKNOWN
            },
            Self::Intel => Profile {
                accepts_null_buffers: true,
                ..Profile::UNKNOWN
            },
            Self::Amd | Self::Unknown => Profile::UNKNOWN,
        }
    }

    /// What the translator must know of the driver's compiler. The device's limits are left for the caller to fill in.
    pub fn compiler(self) -> Device {
        // These answers are safe on any driver.
        let unknown = Device {
            has_zero_nulls: false,
            assumes_strict_aliasing: true,
            ..Device::default()
        };
        match self {
            Self::Nvidia => Device {
                most_value_bytes: 4000,
                // The compiler refuses tables that point into each other, or into themselves.
                initializes_pointers: false,
                prints_any_string: true,
                has_zero_nulls: true,
                has_generic_default: true,
                misreads_constant_triples: true,
                assumes_strict_aliasing: false,
                shares_argument_copies: true,
                widens_partial_copies: true,
                merges_private_structs: true,
                drops_returning_calls: true,
                misreads_private_constants: true,
                has_ptx: true,
                ..unknown
            },
            Self::Rusticl => Device {
                misreads_cast_pointers: true,
                assumes_strict_aliasing: false,
                mishandles_structs: true,
                miscompares_longs: true,
                misfollows_guards: true,
                ignores_alignment: true,
                aborts_on_rare_types: true,
                aborts_on_constant_bytes: true,
                misinitializes_nulls: true,
                ..unknown
            },
            Self::Oclgrind => Device {
                abandons_generic_pointers: true,
                forgets_printf_result: true,
                mishandles_called_kernels: true,
                prints_any_string: true,
                has_zero_nulls: true,
                ..unknown
            },
            Self::Pocl { major } => Device {
                initializes_pointers: true,
                prints_any_string: true,
                has_zero_nulls: true,
                shares_local_variables: true,
                mishandles_called_kernels: true,
                misjoins_branches: true,
                crashes_on_checked_branches: major >= 4,
                // Its default language is OpenCL C 3.0, which has generic pointers from version 4 on.
                has_generic_default: major >= 4,
                splits_loops: true,
                // Later versions merge the calls after they have inlined them, whatever is done.
                saves_ids: major < 4,
                has_transparent_border: true,
                splits_all_loops: major >= 7,
                shares_kernel_structs: true,
                misfolds_maxima: major >= 7,
                ..unknown
            },
            Self::Intel => Device {
                misreads_id_equalities: true,
                miscompiles_called_barriers: true,
                mishandles_parked_pointers: true,
                initializes_pointers: true,
                prints_any_string: true,
                has_zero_nulls: true,
                ..unknown
            },
            Self::Amd => Device {
                caps_groups: true,
                ..unknown
            },
            Self::Unknown => unknown,
        }
    }

    /// The reason, if there is one, why this device is only chosen when it is asked for by name.
    pub fn hazard(self, device_name: &str) -> Option<&'static str> {
        let is_llvmpipe = self == Self::Rusticl && device_name.starts_with("llvmpipe");
        is_llvmpipe.then_some("it ends every loop after 65,535 rounds, with no error")
    }
}

/// Finds the 7 in a version such as `OpenCL 3.0 PoCL 7.1 Linux`. A version that cannot be read counts as the newest.
fn pocl_major_version(platform_version: &str) -> u32 {
    let words = platform_version.split([' ', '.']);
    let major = words
        .skip_while(|word| !word.eq_ignore_ascii_case("pocl"))
        .nth(1);
    major
        .and_then(|number| number.parse().ok())
        .unwrap_or(u32::MAX)
}
