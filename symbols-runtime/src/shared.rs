//! What a runtime's streams and programs have in common.

use std::cell::RefCell;
use std::sync::Arc;

use crate::driver::{Context, MacroCache};
use crate::heap::Regions;
use crate::place::registry;
use crate::queue::{Scheduler, StreamId};
use crate::store::{Storage, StorageLock};
use crate::{Device, Result};

pub struct Shared {
    pub context: Arc<Context>,
    pub device: Device,
    pub storage: Arc<StorageLock>,
    /// It has a lock of its own, so that held commands can leave while a thread waits for them inside `atomically`.
    pub scheduler: Arc<Scheduler>,
    pub macros: MacroCache,
    /// False if the environment variable `SYMBOLS_OPTIMIZE` is 0.
    pub is_optimized: bool,
}

impl Shared {
    pub fn new(device: Device, context: Context) -> Self {
        let is_optimized = std::env::var_os("SYMBOLS_OPTIMIZE").is_none_or(|value| value != "0");
        let scatters_after = context
            .device
            .profile
            .scatters_after
            .filter(|_| is_optimized);
        let regions = Regions::new(&context.device);
        let (context, storage) = (
            Arc::new(context),
            Storage::new(
                &registry().catalog.slots,
                registry().initials.clone(),
                scatters_after,
                regions,
            ),
        );
        Self {
            storage: Arc::new(StorageLock::new(RefCell::new(storage))),
            scheduler: Scheduler::new(&context),
            macros: MacroCache::default(),
            context,
            device,
            is_optimized,
        }
    }

    /// Waits for one stream, or for all.
    pub fn synchronize(&self, only: Option<StreamId>) -> Result<()> {
        let checkpoints = {
            let _order = self.storage.lock();
            self.scheduler.checkpoints(only)?
        };
        self.scheduler.synchronize(&checkpoints)
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.scheduler.shut_down();
    }
}
