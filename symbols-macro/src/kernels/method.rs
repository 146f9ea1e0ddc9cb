//! The three methods that launch each kernel.

use std::collections::BTreeSet;

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use symbols_source::ahead::Signature;
use syn::Visibility;

use super::naming::distinct;
use super::parameter::rust_type;
use super::types::Spelling;

/// The struct's own methods, and those of the prelude that a method call would find before a kernel's.
const TAKEN: [&str; 5] = ["new", "with", "program", "into", "try_into"];

const SAFETY: &str = "# Safety\n\nAs for `Kernel::launch`: with this grid and these arguments, the kernel must stay \
                      within bounds, and have no data race or other undefined behaviour.";

#[derive(Default)]
pub struct Methods {
    pub methods: TokenStream,
    /// The names of all their parameters.
    pub bindings: BTreeSet<Ident>,
    /// The names of all the struct's methods.
    pub taken: BTreeSet<String>,
}

pub fn all(
    kernels: &[Signature],
    spelling: &Spelling,
    vis: &Visibility,
    private: &TokenStream,
) -> Methods {
    let mut taken = TAKEN.map(str::to_owned).into();
    let plain = distinct(kernels.iter().map(|kernel| kernel.name.clone()), &mut taken);
    let on_stream = distinct(
        kernels.iter().map(|kernel| format!("{}_on", kernel.name)),
        &mut taken,
    );
    let with_event = distinct(
        kernels
            .iter()
            .map(|kernel| format!("{}_after", kernel.name)),
        &mut taken,
    );
    let mut all = Methods {
        taken,
        ..Methods::default()
    };
    for (index, kernel) in kernels.iter().enumerate() {
        let Signature {
            name, parameters, ..
        } = kernel;
        let written = parameters
            .iter()
            .map(|parameter| parameter.name.clone().unwrap_or("argument".into()));
        let bindings = distinct(
            written.chain(["stream", "grid", "events"].map(str::to_owned)),
            &mut BTreeSet::new(),
        );
        let (names, [stream, grid, events]) =
            bindings.split_last_chunk().expect("they were added above");
        let types = (0..parameters.len()).map(|position| rust_type(kernel, position, spelling));
        let inputs = quote!(#grid: impl ::core::convert::Into<#private::Grid>, #(#names: #types),*);

        let texts: Vec<_> = parameters
            .iter()
            .map(|parameter| parameter.text.as_str())
            .collect();
        let declaration = format!("```c\nkernel void {name}({})\n```", texts.join(", "));
        let plain_doc = format!(
            "Launches `{name}`, and returns without waiting for it.\n\n{declaration}\n\n{SAFETY}"
        );
        let stream_doc =
            format!("Launches `{name}` on another stream.\n\n{declaration}\n\n{SAFETY}");
        let event_doc = format!(
            "Launches `{name}` once `events` have ended, and returns its own.\n\n{declaration}\n\n{SAFETY}"
        );
        let (plain, on_stream, with_event) = (&plain[index], &on_stream[index], &with_event[index]);
        all.methods.extend(quote! {
            #[doc = #plain_doc]
            #vis unsafe fn #plain(&self, #inputs) -> #private::Result<()> {
                // SAFETY: the caller's promise.
                unsafe { Self::#on_stream(self, self.__typed.stream(), #grid, #(#names),*) }
            }

            #[doc = #stream_doc]
            #vis unsafe fn #on_stream(&self, #stream: &#private::Stream, #inputs) -> #private::Result<()> {
                // SAFETY: the caller's promise.
                unsafe { self.__typed.launch(#index, #stream, #grid, &[#(&#names),*]) }
            }

            #[doc = #event_doc]
            #vis unsafe fn #with_event(
                &self,
                #stream: &#private::Stream,
                #events: &[&#private::Event],
                #inputs
            ) -> #private::Result<#private::Event> {
                // SAFETY: the caller's promise.
                unsafe { self.__typed.launch_after(#index, #stream, #events, #grid, &[#(&#names),*]) }
            }
        });
        all.bindings.extend(bindings);
    }
    all
}
