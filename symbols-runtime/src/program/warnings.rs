//! A program's warnings, to which each instance of a template that is built later can add.

use std::sync::OnceLock;

use symbols_source::{Diagnostic, Severity};

/// Callers borrow the list, so it never changes. A longer one is put after it.
pub struct Warnings {
    list: Vec<Diagnostic>,
    longer: OnceLock<Box<Warnings>>,
}

impl Warnings {
    /// Starts with these.
    pub fn new(list: Vec<Diagnostic>) -> Self {
        Self {
            list,
            longer: OnceLock::new(),
        }
    }

    fn latest(&self) -> &Self {
        let chain = std::iter::successors(Some(self), |it| it.longer.get().map(Box::as_ref));
        chain.last().unwrap_or(self)
    }

    /// Those so far.
    pub fn all(&self) -> &[Diagnostic] {
        &self.latest().list
    }

    /// Adds those that are new, each with its notes.
    pub fn add(&self, more: &[Diagnostic]) {
        loop {
            let latest = self.latest();
            let groups = more.chunk_by(|_, next| next.severity == Severity::Note);
            let new = groups.filter(|group| !latest.list.contains(&group[0]));
            let list: Vec<_> = latest.list.iter().chain(new.flatten()).cloned().collect();
            // It fails if another thread has added some meanwhile.
            if list.len() == latest.list.len() || latest.longer.set(Self::new(list).into()).is_ok()
            {
                return;
            }
        }
    }
}
