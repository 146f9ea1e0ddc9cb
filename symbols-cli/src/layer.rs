//! Starts a program under the layer.
//!
//! `cargo install` installs only executables, so this one has the layer's shared library in it, and writes that to the
//! user's cache. A loader that has layers finds it in `OPENCL_LAYERS`. Any other is behind it, since it is also preloaded.

use std::env;
use std::ffi::OsString;
use std::fs::DirBuilder;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::process::CommandExt;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use symbols_runtime::__command;
use xxhash_rust::xxh3::xxh3_64;

const FILE_NAME: &str = "libsymbols_opencl.so";

static LIBRARY: &[u8] = symbols_macro::shared_library!(symbols_opencl);

/// Replaces this process with the program, or else returns why it cannot.
pub fn exec(words: &[OsString]) -> io::Error {
    let mut command = Command::new(&words[0]);
    match install().and_then(|library| put_in_front(&mut command, &library)) {
        Ok(()) => command.args(&words[1..]).exec(),
        Err(cause) => io::Error::other(cause),
    }
}

/// Writes the library to the cache unless it is there, and returns its path.
///
/// Each build has a folder of its own, since a running program may be using another.
fn install() -> Result<PathBuf, String> {
    let cache = __command::cache_directory().and_then(|dir| path::absolute(dir).ok());
    let cache = cache.ok_or("the layer needs a folder; name one in SYMBOLS_CACHE_DIR")?;
    let dir = cache.join(format!("layer-{:016x}", xxh3_64(LIBRARY)));
    let library = dir.join(FILE_NAME);
    if std::fs::read(&library).is_ok_and(|bytes| bytes == LIBRARY) {
        return Ok(library);
    }
    let write = || -> io::Result<()> {
        // The cache of builds shares the folder, and holds sources.
        DirBuilder::new().mode(0o700).recursive(true).create(&dir)?;
        let mut file = tempfile::NamedTempFile::new_in(&dir)?;
        file.write_all(LIBRARY)?;
        Ok(file.persist(&library).map(drop)?)
    };
    write().map_err(|cause| {
        let dir = dir.display();
        format!(
            "cannot write the layer to `{dir}`: {cause}; name another folder in SYMBOLS_CACHE_DIR"
        )
    })?;
    Ok(library)
}

/// Sets the variables that put the library in front of the driver and of any other layers.
fn put_in_front(command: &mut Command, library: &Path) -> Result<(), String> {
    let mut prepend = |variable: &str, first: &Path| {
        let old = env::var_os(variable).filter(|list| !list.is_empty());
        let others = old.iter().flat_map(env::split_paths);
        // A process must have only one copy of the layer.
        let others = others.filter(|it| !it.ends_with(FILE_NAME));
        let list = env::join_paths([first.to_owned()].into_iter().chain(others)).map_err(|_| {
            let path = library.display();
            format!("`{path}` has a colon; name another folder in SYMBOLS_CACHE_DIR")
        })?;
        command.env(variable, list);
        Ok(())
    };
    prepend("OPENCL_LAYERS", library)?;
    // A space ends a path in LD_PRELOAD, but not in LD_LIBRARY_PATH.
    match library
        .parent()
        .filter(|dir| dir.as_os_str().as_bytes().contains(&b' '))
    {
        Some(dir) => {
            prepend("LD_LIBRARY_PATH", dir)?;
            prepend("LD_PRELOAD", Path::new(FILE_NAME))
        }
        None => prepend("LD_PRELOAD", library),
    }
}
