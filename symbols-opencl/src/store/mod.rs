//! The values of one program's symbols on one device.
//!
//! They are ordinary buffers: one that the small symbols share, and one for each large symbol. So a copy to a symbol is an
//! ordinary write on the application's queue, and OpenCL itself keeps the order. The host keeps only what a launch must be
//! told: the objects that are bound, the [regions](regions), and [copies](copies) of small constants.

mod arguments;
mod binding;
mod buffers;
mod copies;
mod extents;
mod launch;
mod regions;

use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use opencl_sys::*;
use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHashMap;
use symbols_runtime::__layer::Profile;

pub use self::arguments::Launch;
use self::buffers::{allocate, fill};
use self::copies::Copies;
pub use self::extents::{Reach, extent_of};
use self::regions::Regions;
use crate::driver::{Id, Kind, Owned, Raw, call, create};
use crate::error::{Error, Result};
use crate::events;
use crate::faults::Records;
use crate::plan::{Home, Plan};

pub struct Store {
    pub context: Id,
    pub device: Id,
    plan: Arc<Plan>,
    /// The buffer that the small symbols share.
    shared: Owned,
    /// The buffer of each symbol that has its own, by slot.
    own: Vec<Option<Owned>>,
    records: Records,
    pub profile: Profile,
    /// How many of the shared buffer's first bytes the host keeps a copy of.
    copied_bytes: usize,
    /// Whether the application has been given any of the buffers.
    is_exposed: AtomicBool,
    /// A launch holds this for reading, from setting its hidden arguments until it is enqueued. Whatever takes an object
    /// from the store holds it for writing.
    ///
    /// The state's own lock is not held meanwhile, since an enqueue can block, or call back.
    gate: RwLock<()>,
    state: Mutex<State>,
}

struct State {
    /// The version changes whenever a hidden argument may have.
    version: u64,
    /// The object that is bound to each slot.
    bound: Vec<Option<Binding>>,
    regions: Regions,
    copies: Copies,
    /// The launches that may not have ended, of kernels that follow pointers or take a sampler from here.
    launches: Vec<Watched>,
    /// The tables of extents that checked kernels have lately been given, each with the buffer that holds it.
    tables: FxHashMap<Vec<u8>, Owned>,
    /// The queue for the layer's own reads and writes, which must not wait for the application's commands.
    queue: Option<Owned>,
}

/// The buffer, image or sampler that the application has bound to a symbol.
struct Binding {
    object: Owned,
    /// The number of elements of a buffer. It is 0 for any other object.
    length: u64,
}

/// A launch that the store may have to wait for.
struct Watched {
    event: Owned,
    /// How many regions had been given out when it was enqueued, if it follows pointers.
    regions_given: Option<u64>,
}

/// Some bytes of a symbol, where they are on the device.
#[derive(Clone, Copy)]
pub struct Place {
    pub slot: usize,
    pub buffer: Id,
    pub offset_bytes: usize,
    pub size_bytes: usize,
}

impl Store {
    /// Allocates the symbols and gives them their initial values. The device must be one of the live context's, and both
    /// must outlive the store.
    pub unsafe fn new(
        context: Id,
        device: Id,
        plan: Arc<Plan>,
        profile: Profile,
        keeps_copies: bool,
    ) -> Result<Self> {
        let mut shared_bytes = 0;
        let mut constant_bytes = 0;
        let mut own = Vec::new();
        for symbol in &plan.symbols {
            if let Home::Shared { offset_bytes } = symbol.home {
                let end_bytes = offset_bytes + symbol.size_bytes;
                shared_bytes = end_bytes.max(shared_bytes);
                if symbol.is_constant {
                    constant_bytes = end_bytes.max(constant_bytes);
                }
            }
            own.push(match symbol.home {
                // SAFETY: the caller's promise.
                Home::Own => Some(unsafe { allocate(context, symbol.size_bytes) }?),
                _ => None,
            });
        }
        let store = Self {
            context,
            device,
            // SAFETY: the caller's promise.
            shared: unsafe { allocate(context, shared_bytes) }?,
            own,
            records: Records::default(),
            profile,
            copied_bytes: if keeps_copies { constant_bytes } else { 0 },
            is_exposed: AtomicBool::new(false),
            gate: RwLock::new(()),
            state: Mutex::new(State {
                version: 1,
                bound: plan.symbols.iter().map(|_| None).collect(),
                regions: Regions::default(),
                copies: Copies::default(),
                launches: Vec::new(),
                tables: FxHashMap::default(),
                queue: None,
            }),
            plan,
        };
        if !store.plan.symbols.is_empty() {
            store.initialize(shared_bytes).map_err(|error| {
                let message = format!(
                    "error: cannot give the symbols their initial values: {}",
                    error.message
                );
                Error::new(error.code, message)
            })?;
        }
        Ok(store)
    }

    fn initialize(&self, shared_bytes: usize) -> Result {
        let mut state = self.state.lock();
        let queue = self.queue(&mut state)?;
        let mut shared = vec![0; self.copied_bytes];
        for (slot, symbol) in self.plan.symbols.iter().enumerate() {
            let mut initial = std::borrow::Cow::Borrowed(&symbol.initial[..]);
            for &(at_bytes, target) in &symbol.relocations {
                let address = self.address_of(&mut state, target)?;
                regions::relocate(&mut initial.to_mut()[at_bytes..], address);
            }
            match (&symbol.home, &self.own[slot]) {
                (&Home::Shared { offset_bytes }, _) if !initial.is_empty() => {
                    let bytes = offset_bytes..offset_bytes + initial.len();
                    shared.resize(shared.len().max(bytes.end), 0);
                    shared[bytes].copy_from_slice(&initial);
                }
                (_, Some(buffer)) => fill(queue, buffer.id(), symbol.size_bytes, &initial)?,
                _ => {}
            }
        }
        fill(queue, self.shared.id(), shared_bytes, &shared)?;
        // SAFETY: the queue is alive.
        unsafe { call!(clFinish(queue)) }?;
        shared.truncate(self.copied_bytes);
        state.copies = Copies::new(shared);
        // Most programs never need the queue again, and some drivers give each one a thread.
        state.queue = None;
        Ok(())
    }

    /// The store's own queue, which is made when it is first needed.
    fn queue(&self, state: &mut State) -> Result<Raw> {
        if let Some(queue) = &state.queue {
            return Ok(queue.raw());
        }
        // SAFETY: the context and its device outlive the store, and the call makes a queue.
        let queue = unsafe {
            let queue = create!(clCreateCommandQueue(
                self.context.raw(),
                self.device.raw(),
                0
            ))?;
            Owned::adopt(Kind::Queue, queue)
        };
        Ok(state.queue.insert(queue).raw())
    }

    /// Waits for the launches so far that follow pointers. It holds no lock, since another thread may need one before it
    /// lets them run.
    fn wait_for_launches(&self) -> Result {
        // SAFETY: the store keeps its events alive.
        let share = |launch: &Watched| unsafe { Owned::retain(Kind::Event, launch.event.raw()) };
        let earlier: Result<Vec<_>> = self.state.lock().launches.iter().map(share).collect();
        for event in &earlier? {
            events::wait(event);
        }
        Ok(())
    }

    /// Where all of a symbol is, unless it is one that an object is bound to.
    pub fn place(&self, slot: usize) -> Option<Place> {
        let symbol = &self.plan.symbols[slot];
        let (buffer, offset_bytes) = match symbol.home {
            Home::Shared { offset_bytes } => (&self.shared, offset_bytes),
            _ => (self.own[slot].as_ref()?, 0),
        };
        Some(Place {
            slot,
            buffer: buffer.id(),
            offset_bytes,
            size_bytes: symbol.size_bytes,
        })
    }
}

/// Releases these objects once these launches have ended. On some drivers a launch does not keep its samplers alive.
fn release_after(objects: Vec<Owned>, launches: &[Watched]) {
    unsafe extern "C" fn release(_event: Raw, _status: cl_int, objects: *mut c_void) {
        // SAFETY: this is the reference that was given for this one call.
        drop(unsafe { Arc::from_raw(objects.cast::<Vec<Owned>>()) });
    }
    if objects.is_empty() {
        return;
    }
    let objects = Arc::new(objects);
    let launches = launches.iter().map(|it| &it.event);
    for launch in launches.filter(|it| !events::has_ended(it)) {
        let share = Arc::into_raw(objects.clone()).cast_mut().cast();
        // SAFETY: the event is alive. If the driver refuses the callback, the objects are kept for good, which is safe.
        let _ = unsafe {
            call!(clSetEventCallback(
                launch.raw(),
                CL_COMPLETE,
                Some(release),
                share
            ))
        };
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        let state = self.state.get_mut();
        let mut samplers = Vec::new();
        for (symbol, bound) in self.plan.symbols.iter().zip(&mut state.bound) {
            if matches!(symbol.home, Home::Sampler) {
                samplers.extend(bound.take().map(|it| it.object));
            }
        }
        release_after(samplers, &state.launches);
    }
}
