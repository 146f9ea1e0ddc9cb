//! `kernels!`, which reads a source file at compile time and generates a struct for its program.
//!
//! The struct has methods that launch each kernel (`method`) and a handle for each symbol (`handles`). A module beside it
//! can mirror the source's types (`types`).

mod declaration;
mod handles;
mod method;
mod naming;
mod parameter;
mod types;

use std::collections::BTreeSet;
use std::path::PathBuf;

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use symbols_source::Diagnostic;
use symbols_source::ahead::{Gathered, Inspection, Signature, inspect, spell_signature};
use syn::parse::ParseStream;

use self::declaration::Declaration;
use self::handles::Handles;
use self::method::Methods;
use self::types::Spelling;
use crate::generated::{home, private};
use crate::paths::{resolve_path, search_dirs};

pub fn expand(input: ParseStream<'_>) -> syn::Result<TokenStream> {
    let mut code = TokenStream::new();
    while !input.is_empty() {
        let declaration: Declaration = input.parse()?;
        let conditions: Vec<_> = declaration
            .attributes
            .iter()
            .filter(|it| it.path().is_ident("cfg"))
            .collect();
        let items = match read(&declaration) {
            Ok(inspection) => items(&declaration, &inspection),
            Err(error) => {
                let error = error.into_compile_error();
                vec![quote!(const _: () = { #error };)]
            }
        };
        for item in items {
            code.extend(quote!(#(#conditions)* #item));
        }
    }
    Ok(code)
}

/// Reads the files of a declaration, and finds their kernels, symbols and types.
fn read(declaration: &Declaration) -> syn::Result<Inspection> {
    let Declaration {
        file,
        linked,
        options,
        types,
        ..
    } = declaration;
    let package = std::env::var_os("CARGO_MANIFEST_DIR")
        .map(PathBuf::from)
        .unwrap_or_default();
    let linked: Vec<_> = linked
        .iter()
        .map(resolve_path)
        .collect::<syn::Result<_>>()?;
    let path = resolve_path(file)?;
    let inspection = inspect(
        &path,
        &linked,
        options,
        &search_dirs(file),
        &package,
        types.is_some(),
    );
    let inspection = inspection.map_err(|errors| syn::Error::new(file.span(), show(&errors)))?;
    if inspection.kernels.is_empty() && types.is_none() {
        let message = format!(
            "`{}` defines no kernel, on an OpenCL 1.2 device and with these options",
            file.value()
        );
        return Err(syn::Error::new(file.span(), message));
    }
    Ok(inspection)
}

/// The text of the source's errors. The word "error" is left out, since rustc says it itself.
fn show(errors: &[Diagnostic]) -> String {
    let show_one = |error: &Diagnostic| error.to_string().replacen("error: ", "", 1);
    let lines: Vec<_> = errors.iter().map(show_one).collect();
    lines.join("\n")
}

/// Generates the module of types if one is asked for, the struct, and its methods.
fn items(declaration: &Declaration, inspection: &Inspection) -> Vec<TokenStream> {
    let Declaration {
        attributes,
        vis,
        ident,
        file,
        types,
        ..
    } = declaration;
    let private = private();
    let mirror = &inspection.mirror;
    let mut items = Vec::new();
    let mut spelling = Spelling::default();
    if let Some(name) = types {
        let module = types::module(mirror, vis, name, &file.value());
        items.push(module.code);
        spelling = module.spelling;
    }
    let mut methods = method::all(&inspection.kernels, &spelling, vis, &private);
    let handles = handles::all(&mirror.symbols, &spelling, vis, &mut methods.taken);
    let fields = &handles.fields;
    items.push(quote! {
        #(#attributes)*
        #[derive(::core::clone::Clone, ::core::fmt::Debug)]
        #[allow(dead_code, non_snake_case, clippy::all, clippy::pedantic)]
        #vis struct #ident {
            __typed: #private::TypedProgram,
            #fields
        }
    });
    let rest = implementation(declaration, inspection, methods, &handles);
    items.push(quote!(const _: () = { #rest };));
    items
}

fn implementation(
    declaration: &Declaration,
    inspection: &Inspection,
    methods: Methods,
    handles: &Handles,
) -> TokenStream {
    let Inspection {
        kernels, gathered, ..
    } = inspection;
    let Methods {
        methods,
        mut bindings,
        ..
    } = methods;
    let Declaration {
        vis,
        ident,
        linked,
        options,
        ..
    } = declaration;
    let private = private();
    let home = home();
    let values = &handles.values;
    let image_methods = &handles.methods;
    let embedded = embed(gathered, linked.len(), options, &private);
    let expected = kernels.iter().map(|kernel| expectation(kernel, &private));
    let named = named_types(kernels).into_iter();
    bindings.extend(["runtime", "customize"].map(naming::ident));
    // A parameter cannot have the name of a `static` or `const` that is in scope, but it can have that of a function.
    quote! {
        #(#[allow(dead_code, non_snake_case, clippy::all, clippy::pedantic)] fn #bindings() {})*

        #[allow(dead_code, non_snake_case, private_interfaces, clippy::all, clippy::pedantic)]
        impl #ident {
            /// Builds the kernels for `runtime`, and checks that their signatures are the same on its device.
            #vis fn new(runtime: &#private::Runtime) -> #private::Result<Self> {
                Self::with(runtime, ::core::convert::identity)
            }

            /// Like [`new`](Self::new), but `customize` can first add to the build's settings.
            #vis fn with<'a>(
                runtime: &'a #private::Runtime,
                customize: impl ::core::ops::FnOnce(#private::ProgramBuilder<'a>) -> #private::ProgramBuilder<'a>,
            ) -> #private::Result<Self> {
                static __EMBEDDED: #private::Embedded = #embedded;
                let __builder = #private::TypedProgram::builder(runtime, &__EMBEDDED, #home) #(.with_type::<#named>())*;
                let __typed = #private::TypedProgram::new(customize(__builder), &__EMBEDDED, &[#(#expected),*])?;
                ::core::result::Result::Ok(Self { #values __typed })
            }

            /// The program that the kernels belong to.
            #vis fn program(&self) -> &#private::Program {
                self.__typed.program()
            }

            #methods
            #image_methods
        }
    }
}

/// The signature that a kernel must also have when it is built for a device.
fn expectation(kernel: &Signature, private: &TokenStream) -> TokenStream {
    let name = &kernel.name;
    let signature = spell_signature(name, &kernel.parameters);
    let is_only_launched = kernel.is_only_launched;
    quote!(#private::Expected { name: #name, signature: #signature, is_only_launched: #is_only_launched })
}

/// The crate's own types that the kernels' parameters name.
fn named_types(kernels: &[Signature]) -> BTreeSet<Ident> {
    let typed = kernels.iter().filter(|kernel| !kernel.is_only_launched);
    let parameters = typed.flat_map(|kernel| &kernel.parameters);
    parameters.filter_map(parameter::named_type).collect()
}

/// Puts the source files into the executable. `include_bytes!` also tells cargo to rebuild when a file changes.
fn embed(
    gathered: &Gathered,
    linked_count: usize,
    options: &str,
    private: &TokenStream,
) -> TokenStream {
    let Gathered {
        files,
        routes,
        include_dirs,
    } = gathered;
    let files = files.iter().map(|(path, on_disk)| {
        let on_disk = on_disk.to_string_lossy();
        quote!((#path, ::core::include_bytes!(#on_disk)))
    });
    let routes = routes.iter().map(|(path, index)| quote!((#path, #index)));
    quote! {
        #private::Embedded {
            files: &[#(#files),*],
            linked: #linked_count,
            routes: &[#(#routes),*],
            include_dirs: &[#(#include_dirs),*],
            options: #options,
        }
    }
}
