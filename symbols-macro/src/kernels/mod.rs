//! `kernels!`.

mod handles;
mod method;
mod naming;
mod parameter;
mod types;

use std::path::PathBuf;

use proc_macro2::TokenStream;
use quote::quote;
use symbols_source::Diagnostic;
use symbols_source::ahead::{Gathered, Inspection, inspect, spell_signature};
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Ident, LitStr, Token, Visibility};

use self::handles::Handles;
use self::method::Methods;
use crate::{private, resolve_path, search_dirs};

/// `pub struct Name = "file.cl", link = ["more.c"], options = "...", types = module;`
struct Declaration {
    attributes: Vec<Attribute>,
    vis: Visibility,
    ident: Ident,
    file: LitStr,
    linked: Vec<LitStr>,
    options: String,
    types: Option<Ident>,
}

impl Parse for Declaration {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (attributes, vis) = (input.call(Attribute::parse_outer)?, input.parse()?);
        if input.parse::<Option<Token![struct]>>()?.is_none() {
            return Err(input.error("expected a declaration such as `struct Blur = \"blur.cl\";`"));
        }
        let ident = input.parse()?;
        input.parse::<Token![=]>()?;
        let (file, mut linked, mut options) = (input.parse()?, None, None);
        let mut types = None;
        while input.parse::<Option<Token![,]>>()?.is_some() {
            let key: Ident = input.parse()?;
            if key == "options" && options.is_none() {
                input.parse::<Token![=]>()?;
                options = Some(input.parse::<LitStr>()?.value());
            } else if key == "types" && types.is_none() {
                input.parse::<Token![=]>()?;
                types = Some(input.parse()?);
            } else if key == "link" && linked.is_none() {
                input.parse::<Token![=]>()?;
                let list;
                syn::bracketed!(list in input);
                linked = Some(Vec::from_iter(
                    list.parse_terminated(<LitStr as Parse>::parse, Token![,])?,
                ));
            } else {
                return Err(syn::Error::new(
                    key.span(),
                    "expected `options = \"...\"`, `link = [\"...\"]` or `types = module`, each at most once",
                ));
            }
        }
        let (linked, options) = (linked.unwrap_or_default(), options.unwrap_or_default());
        if !input.is_empty() {
            input.parse::<Token![;]>()?;
        }
        Ok(Self {
            attributes,
            vis,
            ident,
            file,
            linked,
            options,
            types,
        })
    }
}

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

fn read(
    Declaration {
        file,
        linked,
        options,
        types,
        ..
    }: &Declaration,
) -> syn::Result<Inspection> {
    let package = std::env::var_os("CARGO_MANIFEST_DIR")
        .map(PathBuf::from)
        .unwrap_or_default();
    let linked: Vec<_> = linked
        .iter()
        .map(resolve_path)
        .collect::<syn::Result<_>>()?;
    let inspection = inspect(
        &resolve_path(file)?,
        &linked,
        options,
        &search_dirs(file),
        &package,
        types.is_some(),
    )
    .map_err(|errors| {
        // rustc says "error" itself.
        let show = |error: &Diagnostic| error.to_string().replacen("error: ", "", 1);
        syn::Error::new(
            file.span(),
            errors.iter().map(show).collect::<Vec<_>>().join("\n"),
        )
    })?;
    if inspection.kernels.is_empty() && types.is_none() {
        let message = format!(
            "`{}` defines no kernel, on an OpenCL 1.2 device and with these options",
            file.value()
        );
        return Err(syn::Error::new(file.span(), message));
    }
    Ok(inspection)
}

/// Any module of types, the struct, and its methods.
fn items(declaration: &Declaration, inspection: &Inspection) -> Vec<TokenStream> {
    let Declaration {
        attributes,
        vis,
        ident,
        file,
        types,
        ..
    } = declaration;
    let (private, mirror) = (private(), &inspection.mirror);
    let module = types
        .as_ref()
        .map(|module| types::module(mirror, vis, module, &file.value()));
    let (module, spelling) = module.unzip();
    let spelling = spelling.unwrap_or_default();
    let mut methods = method::all(&inspection.kernels, &spelling, vis, &private);
    let handles = handles::all(&mirror.symbols, &spelling, vis, &mut methods.taken);
    let fields = &handles.fields;
    let item = quote! {
        #(#attributes)*
        #[derive(::core::clone::Clone, ::core::fmt::Debug)]
        #[allow(dead_code, non_snake_case, clippy::all, clippy::pedantic)]
        #vis struct #ident {
            __typed: #private::TypedProgram,
            #fields
        }
    };
    let rest = implementation(declaration, inspection, methods, &handles);
    module
        .into_iter()
        .chain([item, quote!(const _: () = { #rest };)])
        .collect()
}

fn implementation(
    declaration: &Declaration,
    Inspection {
        kernels, gathered, ..
    }: &Inspection,
    Methods {
        methods,
        mut bindings,
        ..
    }: Methods,
    handles: &Handles,
) -> TokenStream {
    let Declaration {
        vis,
        ident,
        linked,
        options,
        ..
    } = declaration;
    let (private, values, image_methods) = (private(), &handles.values, &handles.methods);
    let embedded = embed(gathered, linked.len(), options, &private);
    let expected = kernels.iter().map(|kernel| {
        let name = &kernel.name;
        let signature = spell_signature(name, &kernel.parameters);
        let is_only_launched = kernel.is_only_launched;
        quote!(#private::Expected { name: #name, signature: #signature, is_only_launched: #is_only_launched })
    });
    let named = kernels
        .iter()
        .filter(|kernel| !kernel.is_only_launched)
        .flat_map(|kernel| &kernel.parameters)
        .filter_map(parameter::named_type);
    let (home, named) = (
        crate::home(),
        named.collect::<std::collections::BTreeSet<_>>().into_iter(),
    );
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

/// `include_bytes!` also tells cargo to rebuild when a file changes.
fn embed(
    Gathered {
        files,
        routes,
        include_dirs,
    }: &Gathered,
    linked: usize,
    options: &str,
    private: &TokenStream,
) -> TokenStream {
    let files = files.iter().map(|(path, on_disk)| {
        let on_disk = on_disk.to_string_lossy();
        quote!((#path, ::core::include_bytes!(#on_disk)))
    });
    let routes = routes.iter().map(|(path, index)| quote!((#path, #index)));
    quote! {
        #private::Embedded {
            files: &[#(#files),*],
            linked: #linked,
            routes: &[#(#routes),*],
            include_dirs: &[#(#include_dirs),*],
            options: #options,
        }
    }
}
