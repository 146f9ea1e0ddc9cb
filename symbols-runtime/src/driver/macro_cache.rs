//! Keeps the driver's macros, in memory and in the cache on disk, for each driver, device and option string.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use symbols_source::DriverMacros;

use super::device::Device;
use crate::cache::{Entry, tells_time};

/// The answers that the driver has given so far, for each option string.
#[derive(Default)]
pub struct MacroCache(Mutex<HashMap<String, Arc<DriverMacros>>>);

impl MacroCache {
    pub fn get(&self, device: &Device, options: &str) -> Arc<DriverMacros> {
        let load = || {
            let stored = entry(device, options).and_then(|entry| entry.load());
            Arc::new(stored.unwrap_or_default())
        };
        self.0
            .lock()
            .entry(options.to_owned())
            .or_insert_with(load)
            .clone()
    }

    /// Whether the driver has been asked for the date or the time, so that a translation may hold the answer.
    pub fn has_told_time(&self) -> bool {
        let tables = self.0.lock();
        let mut questions = tables.values().flat_map(|table| table.keys());
        questions.any(|question| tells_time(question))
    }

    /// Adds a probe's answers, and returns all that is now known for these options.
    pub fn add(&self, device: &Device, options: &str, answers: DriverMacros) -> Arc<DriverMacros> {
        let mut tables = self.0.lock();
        let table = tables.entry(options.to_owned()).or_default();
        Arc::make_mut(table).extend(answers);
        if let Some(entry) = entry(device, options) {
            // Another process may have added answers of its own.
            let mut all: DriverMacros = entry.load().unwrap_or_default();
            all.extend(DriverMacros::clone(table));
            all.retain(|question, _| !tells_time(question));
            entry.save(&all);
        }
        table.clone()
    }
}

fn entry(device: &Device, options: &str) -> Option<Entry> {
    Entry::new(("macros", device.compiler_identity(), options))
}
