//! Replaces a file so that a crash leaves either the old one or the new one.
//!
//! The new file is written under a hidden name beside the old, and is then renamed. Its writer holds a lock on it, which
//! the system drops if the process is killed. So the next save can tell such a leftover from another save that is under way.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

const PREFIX: &str = ".snapshot-";
const SUFFIX: &str = ".partial";

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

pub fn replace(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> io::Result<()> {
    let path = follow_links(path)?;
    let dir = path
        .parent()
        .filter(|dir| !dir.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    remove_leftovers(dir);
    let temporary = loop {
        let create = |path: &Path| File::create_new(path);
        let temporary = tempfile::Builder::new()
            .prefix(PREFIX)
            .suffix(SUFFIX)
            .make_in(dir, create)?;
        // Another save may have taken it for a leftover before it was locked.
        if lock(temporary.as_file()) != Lock::Taken && temporary.path().exists() {
            break temporary;
        }
    };
    let file = temporary.as_file();
    if let Ok(old) = path.metadata() {
        file.set_permissions(old.permissions())?;
    }
    let mut out = BufWriter::new(file);
    write(&mut out)?;
    out.flush()?;
    drop(out);
    file.sync_all()?;
    temporary.persist(&path)?;
    sync_directory(dir)
}

/// The file that writing to `path` would change. It need not exist.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        if !path.is_symlink() {
            return Ok(path);
        }
        let target = fs::read_link(&path)?;
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("it leads through too many symbolic links"))
}

/// A leftover that cannot be removed is no reason for a save to fail.
fn remove_leftovers(dir: &Path) {
    let is_ours = |name: OsString| {
        name.to_str()
            .is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX))
    };
    for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
        if is_ours(entry.file_name())
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = File::open(entry.path())
            && lock(&file) == Lock::Won
            && let Err(error) = fs::remove_file(entry.path())
        {
            log::warn!("cannot remove `{}`: {error}", entry.path().display());
        }
    }
}

#[derive(PartialEq, Eq)]
enum Lock {
    Won,
    /// Another handle has it.
    Taken,
    /// The file system has no locks.
    Unsupported,
}

/// Locks the file until it is closed.
#[cfg(unix)]
fn lock(file: &File) -> Lock {
    use std::ffi::c_int;
    use std::os::fd::AsRawFd;

    const EXCLUSIVE_WITHOUT_WAITING: c_int = 2 | 4;
    unsafe extern "C" {
        // It takes only numbers, and fails if they are wrong.
        safe fn flock(descriptor: c_int, operation: c_int) -> c_int;
    }
    match flock(file.as_raw_fd(), EXCLUSIVE_WITHOUT_WAITING) {
        0 => Lock::Won,
        _ if io::Error::last_os_error().kind() == io::ErrorKind::WouldBlock => Lock::Taken,
        _ => Lock::Unsupported,
    }
}

#[cfg(not(unix))]
fn lock(_: &File) -> Lock {
    Lock::Unsupported
}

/// Makes the new name last. Some file systems cannot be asked to, and nor can a directory that may not be read.
fn sync_directory(dir: &Path) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    match File::open(dir).and_then(|dir| dir.sync_all()) {
        Err(error) if matches!(error.kind(), InvalidInput | PermissionDenied | Unsupported) => {
            Ok(())
        }
        outcome => outcome,
    }
}
