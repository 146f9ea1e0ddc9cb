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
    let with_suffix =
        |suffix: &'static str| kernels.iter().map(move |it| format!("{}{suffix}", it.name));
    let on_stream = distinct(with_suffix("_on"), &mut taken);
    let with_event = distinct(with_suffix("_after"), &mut taken);
    let mut all = Methods {
        taken,
        ..Methods::default()
    };
    for (index, kernel) in kernels.iter().enumerate() {
        let bindings = bindings_of(kernel);
        let (names, [stream, grid, events]) = bindings
            .split_last_chunk()
            .expect("`bindings_of` adds these three");
        let types =
            (0..kernel.parameters.len()).map(|position| rust_type(kernel, position, spelling));
        let inputs = quote!(#grid: impl ::core::convert::Into<#private::Grid>, #(#names: #types),*);

        let name = &kernel.name;
        let plain_doc = doc(
            kernel,
            &format!("Launches `{name}`, and returns without waiting for it."),
        );
        let stream_doc = doc(kernel, &format!("Launches `{name}` on another stream."));
        let event_doc = doc(
            kernel,
            &format!("Launches `{name}` once `events` have ended, and returns its own."),
        );
        let plain = &plain[index];
        let on_stream = &on_stream[index];
        let with_event = &with_event[index];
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

/// The identifiers of a kernel's parameters, and after them those for the stream, the grid and the events.
fn bindings_of(kernel: &Signature) -> Vec<Ident> {
    let written = kernel
        .parameters
        .iter()
        .map(|parameter| parameter.name.clone().unwrap_or("argument".into()));
    let added = ["stream", "grid", "events"].map(str::to_owned);
    distinct(written.chain(added), &mut BTreeSet::new())
}

/// The documentation of a method: its summary, the kernel's declaration, and what makes a launch safe.
fn doc(kernel: &Signature, summary: &str) -> String {
    let name = &kernel.name;
    let texts: Vec<_> = kernel
        .parameters
        .iter()
        .map(|it| it.text.as_str())
        .collect();
    let parameters = texts.join(", ");
    format!("{summary}\n\n```c\nkernel void {name}({parameters})\n```\n\n{SAFETY}")
}
