//! One build of a text by the driver, and its form in the cache.

use std::collections::HashMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use symbols_source::{Options, Shift, Shifted};
use xxhash_rust::xxh3::xxh3_64;

use crate::cache::{Entry, tells_time};
use crate::driver::{self, Context, RegisterLimits};
use crate::{Error, ErrorKind, Result, Runtime};

/// For each kernel, by name, the positions of the arguments that also have an offset.
type Offsets = HashMap<String, Vec<usize>>;

/// What it takes to build a translation.
#[derive(Clone, Serialize, Deserialize)]
pub struct Text {
    pub text: String,
    /// What makes its kernels take offsets. It is empty if they do already.
    pub shift: Shift,
    /// The options as the driver is given them.
    pub options: String,
    pub registers: RegisterLimits,
    /// This is `None` if the kernels take no offsets.
    pub offsets: Option<Offsets>,
}

/// A text that the driver has built.
pub struct Variant {
    pub program: driver::Program,
    /// This is `None` if the kernels take no offsets.
    pub offsets: Option<Offsets>,
}

/// What the driver has made of a text.
pub struct Built {
    /// This is `None` if the driver has refused the text.
    pub variant: Option<Variant>,
    pub log: String,
}

#[derive(Serialize, Deserialize)]
pub struct StoredVariant {
    pub text: Text,
    #[serde(with = "serde_bytes")]
    binary: Option<Vec<u8>>,
}

impl Text {
    /// Another text that takes no offsets, and has this one's settings.
    pub fn with_text(&self, text: String, shift: Shift) -> Self {
        Self {
            text,
            shift,
            options: self.options.clone(),
            registers: self.registers.clone(),
            offsets: None,
        }
    }

    /// The same program, with kernels that take an offset for each buffer.
    pub fn with_offsets(&self) -> Self {
        let Shifted { text, kernels } = self.shift.apply(&self.text);
        Self {
            offsets: Some(kernels),
            ..self.with_text(text, Shift::default())
        }
    }

    pub fn build(&self, context: &Context) -> Result<Built> {
        dump(&self.text)?;
        let build = context.build_limited(&self.text, &self.options, &self.registers)?;
        Ok(Built {
            variant: build.program.map(|program| self.variant(program)),
            log: build.log,
        })
    }

    fn variant(&self, program: driver::Program) -> Variant {
        Variant {
            program,
            offsets: self.offsets.clone(),
        }
    }

    /// Builds the text, after adding offsets if `has_offsets`, or takes that build from the cache.
    pub fn build_cached(&self, runtime: &Runtime, has_offsets: bool) -> Result<Built> {
        let context = runtime.context();
        let device = runtime.device().for_translator();
        let compiler = context.device.compiler_identity();
        let translator = symbols_source::stored::TRANSLATOR;
        let entry = Entry::new(("variant", translator, compiler, device, self, has_offsets));
        if let Some(stored) = entry.as_ref().and_then(Entry::load::<StoredVariant>)
            && let Some(variant) = stored.restore(context)?
        {
            return Ok(Built {
                variant: Some(variant),
                log: String::new(),
            });
        }
        let text = if has_offsets {
            self.with_offsets()
        } else {
            self.clone()
        };
        let built = text.build(context)?;
        if let Some(entry) = entry
            && let Some(variant) = &built.variant
            && !tells_time(&self.text)
        {
            let stored = StoredVariant::new(variant, text, context, true);
            // With neither offsets nor a binary, the entry would only give back the text that it is found by.
            if has_offsets || stored.binary.is_some() {
                entry.save(&stored);
            }
        }
        Ok(built)
    }
}

impl StoredVariant {
    /// `text` is what the driver has built `variant` from.
    pub fn new(variant: &Variant, text: Text, context: &Context, may_have_binary: bool) -> Self {
        // A debugger needs the files that a build from text leaves.
        let is_for_debugger = text
            .options
            .split(' ')
            .any(|option| option == Options::DEBUG);
        let has_binary =
            may_have_binary && !is_for_debugger && !context.device.profile.prefers_text_to_binary;
        let binary = if has_binary {
            variant.program.binary().ok()
        } else {
            None
        };
        Self { text, binary }
    }

    /// Returns `None` if the driver refuses what it once accepted.
    pub fn restore(&self, context: &Context) -> Result<Option<Variant>> {
        let Some(binary) = &self.binary else {
            return Ok(self.text.build(context)?.variant);
        };
        dump(&self.text.text)?;
        let build = context.build_binary(binary, &self.text.options);
        let program = build.ok().and_then(|build| build.program);
        Ok(program.map(|program| self.text.variant(program)))
    }
}

/// Writes the text where `SYMBOLS_DUMP` says, if that is set.
fn dump(text: &str) -> Result<()> {
    let Some(dir) = std::env::var_os("SYMBOLS_DUMP").filter(|dir| !dir.is_empty()) else {
        return Ok(());
    };
    let path = Path::new(&dir).join(format!("{:016x}.cl", xxh3_64(text.as_bytes())));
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
