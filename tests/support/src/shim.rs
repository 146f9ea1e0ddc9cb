//! Watches and disturbs the library's calls to the driver, by loading `shim.c` in the driver's place. It needs `cc`.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_void};
use std::io::Write;
use std::os::unix::ffi::OsStringExt;
use std::process::{Command, Stdio};

use crate::{in_child_process, wait_until};

const SYSTEM_LIBRARY: &str = if cfg!(target_os = "macos") {
    "/System/Library/Frameworks/OpenCL.framework/OpenCL"
} else {
    "libOpenCL.so.1"
};
const RTLD_LAZY: c_int = 1;

unsafe extern "C" {
    fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
}

/// A kind of reference-counted object. Buffers and images are both `Mem`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Context,
    Queue,
    Mem,
    Sampler,
    Program,
    Kernel,
    Event,
}

impl Kind {
    pub const ALL: [Self; 7] = [
        Self::Context,
        Self::Queue,
        Self::Mem,
        Self::Sampler,
        Self::Program,
        Self::Kernel,
        Self::Event,
    ];
}

enum Direction {
    Written,
    Read,
    Allocated,
}

/// What becomes of an entry point's calls.
#[derive(Clone, Copy)]
enum Fate {
    Forwarded,
    Refused,
    Stalled,
    NextLost,
    NextHeld,
}

/// What the driver was asked to do. A call that fails counts as a call, and moves no bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    /// Only the entry points that were called.
    pub calls: BTreeMap<&'static str, u64>,
    /// From the host to buffers and images, the contents that they are created with included.
    pub written_bytes: u64,
    pub read_bytes: u64,
    /// Of new buffers and images.
    pub allocated_bytes: u64,
}

impl Traffic {
    pub fn calls_of(&self, entry_point: &str) -> u64 {
        self.calls.get(entry_point).copied().unwrap_or(0)
    }

    pub fn total_calls(&self) -> u64 {
        self.calls.values().sum()
    }
}

/// The shim's control functions.
#[derive(Clone, Copy)]
pub struct Shim {
    name: extern "C" fn(usize) -> *const c_char,
    calls: extern "C" fn(usize) -> u64,
    bytes: extern "C" fn(u32) -> u64,
    references: extern "C" fn(u32) -> i64,
    take_references: extern "C" fn(u32) -> i64,
    fail: extern "C" fn(i64),
    failed: extern "C" fn() -> *const c_char,
    fate: extern "C" fn(usize) -> u32,
    set_fate: extern "C" fn(usize, u32),
    refuse_next: extern "C" fn(usize, c_int),
    refusals: extern "C" fn(usize) -> c_int,
    trace: extern "C" fn(),
    is_blocked: extern "C" fn(usize) -> c_int,
    end_hold: extern "C" fn(),
    waiting: extern "C" fn() -> c_int,
    answer: unsafe extern "C" fn(u32, *const u8, usize),
    hide_formats: extern "C" fn(),
    null_arguments: extern "C" fn() -> u64,
}

impl Shim {
    /// Runs the calling test again in a child process that uses the shim, and returns the shim there. Start a test
    /// with `let Some(shim) = Shim::in_child_process() else { return };`.
    pub fn in_child_process() -> Option<Self> {
        Self::start(&[])
    }

    /// The same for a test of exact traffic, to which a checked launch adds its record of faults and its table.
    pub fn without_checks() -> Option<Self> {
        Self::start(&[("SYMBOLS_CHECK", "0".as_ref())])
    }

    fn start(variables: &[(&str, &OsStr)]) -> Option<Self> {
        let current =
            std::env::var_os("OPENCL_DYLIB_PATH").unwrap_or_else(|| SYSTEM_LIBRARY.into());
        if std::env::var_os("SHIM_REAL_LIBRARY").is_some() {
            return Some(Self::load(&CString::new(current.into_vec()).unwrap()));
        }
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("shim.so");
        let mut cc = Command::new("cc");
        cc.args(["-shared", "-fPIC", "-Wall", "-xc", "-", "-ldl", "-o"])
            .arg(&path)
            .stdin(Stdio::piped());
        let mut cc = cc
            .spawn()
            .expect("the OpenCL shim needs a C compiler, `cc`");
        cc.stdin
            .take()
            .unwrap()
            .write_all(include_bytes!("shim.c"))
            .unwrap();
        assert!(
            cc.wait().unwrap().success(),
            "the OpenCL shim does not compile"
        );
        let own = [
            ("OPENCL_DYLIB_PATH", path.as_os_str()),
            ("SHIM_REAL_LIBRARY", &current),
        ];
        let is_child = in_child_process(&[&own, variables].concat());
        assert!(
            !is_child,
            "a test that is already in a child process cannot start the shim"
        );
        None
    }

    fn load(path: &CStr) -> Self {
        // SAFETY: loading the shim only loads the real library. It is never unloaded.
        let library = unsafe { dlopen(path.as_ptr(), RTLD_LAZY) };
        assert!(!library.is_null(), "cannot load {path:?}");
        // SAFETY: each field has the type of its function in `shim.c`.
        unsafe {
            Self {
                name: function(library, c"shim_name"),
                calls: function(library, c"shim_calls"),
                bytes: function(library, c"shim_bytes"),
                references: function(library, c"shim_references"),
                take_references: function(library, c"shim_take_references"),
                fail: function(library, c"shim_fail"),
                failed: function(library, c"shim_failed"),
                fate: function(library, c"shim_fate"),
                set_fate: function(library, c"shim_set_fate"),
                refuse_next: function(library, c"shim_refuse_next"),
                refusals: function(library, c"shim_refusals"),
                trace: function(library, c"shim_trace"),
                is_blocked: function(library, c"shim_is_blocked"),
                end_hold: function(library, c"shim_end_hold"),
                waiting: function(library, c"shim_waiting"),
                answer: function(library, c"shim_answer"),
                hide_formats: function(library, c"shim_hide_formats"),
                null_arguments: function(library, c"shim_null_arguments"),
            }
        }
    }

    /// Everything since the process started.
    pub fn traffic(&self) -> Traffic {
        let calls = (0..).map_while(|index| Some((text((self.name)(index))?, (self.calls)(index))));
        Traffic {
            calls: calls.filter(|&(_, count)| count > 0).collect(),
            written_bytes: (self.bytes)(Direction::Written as u32),
            read_bytes: (self.bytes)(Direction::Read as u32),
            allocated_bytes: (self.bytes)(Direction::Allocated as u32),
        }
    }

    /// What all threads ask of the driver while `work` runs.
    pub fn during(&self, work: impl FnOnce()) -> Traffic {
        let before = self.traffic();
        work();
        let after = self.traffic();
        let calls = after
            .calls
            .into_iter()
            .map(|(name, count)| (name, count - before.calls_of(name)));
        Traffic {
            calls: calls.filter(|&(_, count)| count > 0).collect(),
            written_bytes: after.written_bytes - before.written_bytes,
            read_bytes: after.read_bytes - before.read_bytes,
            allocated_bytes: after.allocated_bytes - before.allocated_bytes,
        }
    }

    /// Creations and retains, less releases. The events that enqueues return are creations.
    pub fn references(&self, kind: Kind) -> i64 {
        (self.references)(kind as u32)
    }

    /// How many references of all kinds are unbalanced. Counting then starts again from zero.
    pub fn take_references(&self) -> i64 {
        Kind::ALL
            .into_iter()
            .map(|kind| (self.take_references)(kind as u32).abs())
            .sum()
    }

    /// The same, but it gives the library's own thread ten seconds to let go of the last event that it has watched.
    pub fn take_settled_references(&self) -> i64 {
        let mut counts = Kind::ALL.map(|_| 0);
        for _ in 0..1000 {
            (counts.iter_mut().zip(Kind::ALL))
                .for_each(|(count, kind)| *count += (self.take_references)(kind as u32));
            if counts.iter().all(|&count| count == 0) {
                break;
            }
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        counts.into_iter().map(i64::abs).sum()
    }

    /// Makes one call fail with `CL_OUT_OF_RESOURCES` without reaching the driver: the next if `nth` is 1, and none
    /// if it is 0. A release that fails leaves its reference counted.
    pub fn fail_call(&self, nth: u32) {
        (self.fail)(nth.into());
    }

    /// The entry point that the last [`fail_call`](Self::fail_call) has hit, if it has yet.
    pub fn failed_call(&self) -> Option<&'static str> {
        text((self.failed)())
    }

    /// Gives `fate` to these entry points, and takes it from all others.
    fn assign(&self, fate: Fate, entry_points: &[&str]) {
        let names: Vec<_> = (0..).map_while(|index| text((self.name)(index))).collect();
        assert!(
            entry_points.iter().all(|name| names.contains(name)),
            "the shim lacks one of {entry_points:?}"
        );
        for (index, name) in names.iter().enumerate() {
            if entry_points.contains(name) {
                (self.set_fate)(index, fate as u32);
            } else if (self.fate)(index) == fate as u32 {
                (self.set_fate)(index, Fate::Forwarded as u32);
            }
        }
    }

    /// Makes every call of just these entry points fail with `CL_OUT_OF_RESOURCES`.
    pub fn refuse(&self, entry_points: &[&str]) {
        self.assign(Fate::Refused, entry_points);
    }

    /// Makes the next `count` calls of an entry point fail, and waits until other threads have made them.
    pub fn refuse_next_calls(&self, entry_point: &str, count: c_int) {
        let index = self.index_of(entry_point);
        (self.refuse_next)(index, count);
        wait_until(|| (self.refusals)(index) <= 0);
    }

    fn index_of(&self, entry_point: &str) -> usize {
        let mut names = (0..).map_while(|index| text((self.name)(index)));
        let index = names.position(|name| name == entry_point);
        index.unwrap_or_else(|| panic!("the shim lacks {entry_point}"))
    }

    /// Starts to note what the commands and user events from now on wait for, and forgets earlier ones.
    pub fn trace(&self) {
        (self.trace)();
    }

    /// Whether the last command of an entry point cannot start, because it is behind a user event that has not been set.
    /// If there has been no such command since [`trace`](Self::trace), this waits for one.
    pub fn is_blocked(&self, entry_point: &str) -> bool {
        let index = self.index_of(entry_point);
        wait_until(|| (self.is_blocked)(index) >= 0);
        (self.is_blocked)(index) > 0
    }

    /// Makes the next such command fail on the device. Only its own event shows that.
    pub fn lose_next(&self, entry_point: &str) {
        self.assign(Fate::NextLost, &[entry_point]);
    }

    /// Makes calls of an entry point wait until [`resume`](Self::resume).
    pub fn stall(&self, entry_point: &str) {
        self.assign(Fate::Stalled, &[entry_point]);
    }

    /// Makes the next launch last until [`resume`](Self::resume).
    pub fn hold_next_launch(&self) {
        self.assign(Fate::NextHeld, &["clEnqueueNDRangeKernel"]);
    }

    pub fn resume(&self) {
        self.assign(Fate::Stalled, &[]);
        (self.end_hold)();
    }

    /// Whether a thread is in a stalled call, a wait or a blocking transfer.
    pub fn is_waiting(&self) -> bool {
        (self.waiting)() > 0
    }

    /// Gives this answer to every query for `name`. There is room for a few short ones.
    pub fn answer(&self, name: u32, bytes: &[u8]) {
        assert!(bytes.len() <= 64);
        // SAFETY: the bytes are copied, and they fit.
        unsafe { (self.answer)(name, bytes.as_ptr(), bytes.len()) };
    }

    pub fn hide_image_formats(&self) {
        (self.hide_formats)();
    }

    /// How many kernel arguments have been set to a null pointer.
    pub fn null_arguments(&self) -> u64 {
        (self.null_arguments)()
    }
}

/// # Safety
///
/// `library` must be loaded, and `F` must be the type of a pointer to its function `name`.
unsafe fn function<F>(library: *mut c_void, name: &CStr) -> F {
    // SAFETY: the library is loaded, and the name ends with a NUL.
    let address = unsafe { dlsym(library, name.as_ptr()) };
    assert!(!address.is_null(), "the shim lacks {name:?}");
    // SAFETY: the caller vouches for the type.
    unsafe { std::mem::transmute_copy(&address) }
}

fn text(name: *const c_char) -> Option<&'static str> {
    // SAFETY: the shim returns null or a string literal.
    (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) }.to_str().unwrap())
}
