//! A program's warnings, to which each instantiation of a template that is built later can add.

use std::sync::OnceLock;

use symbols_source::{Diagnostic, Severity};

/// A chain of ever longer lists of warnings. Callers borrow a list, so none ever changes, and the last is the current one.
pub struct Warnings {
    list: Vec<Diagnostic>,
    longer: OnceLock<Box<Warnings>>,
}

impl Warnings {
    /// Starts with the warnings of the first build.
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

    /// All the warnings so far.
    pub fn all(&self) -> &[Diagnostic] {
        &self.latest().list
    }

    /// Adds the warnings that are new, each with its notes.
    pub fn add(&self, more: &[Diagnostic]) {
        loop {
            let latest = self.latest();
            let groups = more.chunk_by(|_, next| next.severity == Severity::Note);
            let new = groups.filter(|group| !latest.list.contains(&group[0]));
            let list: Vec<_> = latest.list.iter().chain(new.flatten()).cloned().collect();
            if list.len() == latest.list.len() {
                return;
            }
            // Setting fails if another thread has added some meanwhile.
            if latest.longer.set(Self::new(list).into()).is_ok() {
                return;
            }
        }
    }
}
