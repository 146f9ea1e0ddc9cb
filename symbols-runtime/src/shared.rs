//! What a runtime's streams and programs have in common.

use std::cell::RefCell;
use std::sync::Arc;

use crate::driver::{Context, MacroCache};
use crate::heap::Regions;
use crate::place::registry;
use crate::queue::{Checkpoints, SchedulerOwner, StreamId};
use crate::store::{Storage, StorageLock};
use crate::{Device, Result};

pub struct Shared {
    /// The queues have a lock of their own, so that held commands can leave while a thread waits for them inside
    /// `atomically`. They come first, so that all work has ended before anything else is dropped.
    pub scheduler: SchedulerOwner,
    pub context: Arc<Context>,
    pub device: Device,
    pub storage: Arc<StorageLock>,
    pub macros: MacroCache,
    /// False if the environment variable `SYMBOLS_OPTIMIZE` is 0.
    pub is_optimized: bool,
}

impl Shared {
    pub fn new(device: Device, context: Context) -> Self {
        let context = Arc::new(context);
        let is_optimized = std::env::var_os("SYMBOLS_OPTIMIZE").is_none_or(|value| value != "0");
        let scatters_after = if is_optimized {
            context.device.profile.scatters_after
        } else {
            None
        };
        let storage = Storage::new(
            &registry().catalog.slots,
            registry().initials.clone(),
            scatters_after,
            Regions::new(&context.device),
        );
        Self {
            scheduler: SchedulerOwner::new(&context),
            context,
            device,
            storage: Arc::new(StorageLock::new(RefCell::new(storage))),
            macros: MacroCache::default(),
            is_optimized,
        }
    }

    /// Waits for one stream, or for all.
    pub fn synchronize(&self, only: Option<StreamId>) -> Result<()> {
        let order = self.storage.lock();
        let checkpoints = Checkpoints::mark(&self.scheduler, only)?;
        drop(order);
        checkpoints.wait()
    }
}
