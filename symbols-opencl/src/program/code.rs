//! One program that the driver has built from a translation, and its form in a binary.

use std::sync::Arc;

use opencl_sys::*;
use serde::{Deserialize, Serialize};
use symbols_runtime::__layer::{Built, Compiler, binary_of};

use crate::driver::{Kind, Owned};
use crate::error::{Error, Result};
use crate::plan::{KernelPlan, Plan};

pub struct Code {
    pub program: Owned,
    pub kernels: Vec<Arc<KernelPlan>>,
    /// The options that the driver was given.
    options: String,
}

#[derive(Serialize, Deserialize)]
pub struct SavedCode {
    #[serde(with = "serde_bytes")]
    binary: Vec<u8>,
    kernels: Vec<Arc<KernelPlan>>,
    options: String,
}

impl Code {
    pub fn new(built: &Built, program: Owned, plan: &Plan) -> Result<Arc<Self>> {
        let kernels = built.translation.kernels.iter();
        Ok(Arc::new(Self {
            program,
            kernels: kernels
                .map(|it| KernelPlan::new(it, &built.translation, plan).map(Arc::new))
                .collect::<Result<_>>()?,
            options: built.driver_options.clone(),
        }))
    }

    pub fn save(&self) -> Result<SavedCode> {
        // SAFETY: `self` keeps the program alive.
        let binary = unsafe { binary_of(self.program.raw()) };
        Ok(SavedCode {
            binary: binary.map_err(|cause| driver_error(&cause, CL_INVALID_OPERATION))?,
            kernels: self.kernels.clone(),
            options: self.options.clone(),
        })
    }

    pub fn load(compiler: &Compiler, saved: &SavedCode) -> Result<Arc<Self>> {
        let program = compiler
            .build_binary(&saved.binary, &saved.options)
            .map_err(|cause| driver_error(&cause, CL_INVALID_BINARY))?;
        Ok(Arc::new(Self {
            // SAFETY: the build has come with a reference, which nothing else has.
            program: unsafe { Owned::adopt(Kind::Program, program) },
            kernels: saved.kernels.clone(),
            options: saved.options.clone(),
        }))
    }
}

/// The error with the driver's code, or with `otherwise` if it has none.
fn driver_error(cause: &symbols_runtime::Error, otherwise: cl_int) -> Error {
    Error::new(cause.driver_code().unwrap_or(otherwise), cause.to_string())
}

/// Takes over the reference that a build comes with.
pub fn program_of(built: &Built) -> Owned {
    // SAFETY: each build is given to this function once.
    unsafe { Owned::adopt(Kind::Program, built.program) }
}
