//! One build of a text by the driver, and its form in the cache.

use std::collections::HashMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use symbols_source::{Options, Shifted, shift};

use crate::cache::{Entry, tells_time};
use crate::driver::{self, Build, Context, RegisterLimits};
use crate::{Error, ErrorKind, Result, Runtime};

/// What it takes to build a translation.
#[derive(Clone, Serialize, Deserialize)]
pub struct Text {
    pub text: String,
    /// What its hidden names start with.
    pub prefix: String,
    /// As the driver is given them.
    pub options: String,
    pub registers: RegisterLimits,
}

/// A build, with the arguments of each kernel that have an offset, if it is one that takes offsets.
pub struct Variant {
    pub program: driver::Program,
    pub offsets: Option<HashMap<String, Vec<usize>>>,
}

#[derive(Serialize, Deserialize)]
pub struct StoredVariant {
    pub text: Text,
    offsets: Option<HashMap<String, Vec<usize>>>,
    #[serde(with = "serde_bytes")]
    binary: Option<Vec<u8>>,
}

impl Text {
    /// Builds its own text, or one that is made from that.
    pub fn build(&self, context: &Context, text: &str) -> Result<Build> {
        context.build_limited(text, &self.options, &self.registers)
    }

    /// Builds it, with offsets or as it is, or takes that from the cache. If the driver refuses, the inner error is its log.
    pub fn variant(&self, runtime: &Runtime, has_offsets: bool) -> Result<Result<Variant, String>> {
        let context = runtime.context();
        let device = runtime.device().for_translator();
        let compiler = context.device.compiler_identity();
        let translator = symbols_source::stored::TRANSLATOR;
        let entry = Entry::new(("variant", translator, compiler, device, self, has_offsets));
        if let Some(stored) = entry.as_ref().and_then(Entry::load::<StoredVariant>)
            && let Some(variant) = stored.restore(context)?
        {
            return Ok(Ok(variant));
        }
        let mut own = self.clone();
        let mut offsets = None;
        if has_offsets {
            let Shifted { text, kernels } =
                shift(&self.text, &self.prefix, &self.options, device).map_err(Error::build)?;
            own.text = text;
            offsets = Some(kernels);
        }
        dump(&own.text)?;
        let build = own.build(context, &own.text)?;
        let Some(program) = build.program else {
            return Ok(Err(build.log));
        };
        let variant = Variant { program, offsets };
        if let Some(entry) = entry.filter(|_| !tells_time(&self.text)) {
            let stored = StoredVariant::new(&variant, own, context, true);
            // Without either, it would only give back the text that it is found by.
            if has_offsets || stored.binary.is_some() {
                entry.save(&stored);
            }
        }
        Ok(Ok(variant))
    }
}

impl StoredVariant {
    /// `text` is what the driver has built it from.
    pub fn new(variant: &Variant, text: Text, context: &Context, may_have_binary: bool) -> Self {
        // A debugger needs the files that a build from text leaves.
        let is_for_debugger = text
            .options
            .split(' ')
            .any(|option| option == Options::DEBUG);
        let has_binary =
            may_have_binary && !is_for_debugger && !context.device.profile.prefers_text_to_binary;
        Self {
            text,
            offsets: variant.offsets.clone(),
            binary: has_binary.then(|| variant.program.binary().ok()).flatten(),
        }
    }

    /// It is `None` if the driver refuses what it once accepted.
    pub fn restore(&self, context: &Context) -> Result<Option<Variant>> {
        let Text { text, options, .. } = &self.text;
        dump(text)?;
        let program = match &self.binary {
            Some(binary) => context
                .build_binary(binary, options)
                .ok()
                .and_then(|build| build.program),
            None => self.text.build(context, text)?.program,
        };
        Ok(program.map(|program| Variant {
            program,
            offsets: self.offsets.clone(),
        }))
    }
}

/// Writes the text where `SYMBOLS_DUMP` says, if that is set.
pub fn dump(text: &str) -> Result<()> {
    let Some(dir) = std::env::var_os("SYMBOLS_DUMP").filter(|dir| !dir.is_empty()) else {
        return Ok(());
    };
    let path = Path::new(&dir).join(format!(
        "{:016x}.cl",
        xxhash_rust::xxh3::xxh3_64(text.as_bytes())
    ));
    log::info!("writing the generated source to {}", path.display());
    std::fs::create_dir_all(&dir)
        .and_then(|()| std::fs::write(&path, text))
        .map_err(|cause| {
            Error::new(
                ErrorKind::Io,
                format!("SYMBOLS_DUMP: cannot write `{}`: {cause}", path.display()),
            )
        })
}
