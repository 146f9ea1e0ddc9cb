//! `#[device_symbol]`.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, Ident, LitStr, Token, Type, Visibility};

use crate::check::{self, Role};
use crate::{Errors, initial, located_at, private, stand_in};

#[derive(Default)]
struct Options {
    constant: Option<syn::Path>,
    scratch: Option<syn::Path>,
    frozen: Option<syn::Path>,
    name: Option<LitStr>,
    file: Option<LitStr>,
}

impl Options {
    fn parse(tokens: TokenStream) -> syn::Result<Self> {
        let mut options = Self::default();
        let parser = syn::meta::parser(|meta| {
            let is_repeated = match meta.path.get_ident().map(Ident::to_string).as_deref() {
                Some("constant") => options.constant.replace(meta.path.clone()).is_some(),
                Some("scratch") => options.scratch.replace(meta.path.clone()).is_some(),
                Some("frozen") => options.frozen.replace(meta.path.clone()).is_some(),
                Some("file") => options.file.replace(meta.value()?.parse()?).is_some(),
                Some("name") => options.name.replace(meta.value()?.parse()?).is_some(),
                _ => {
                    return Err(
                        meta.error("expected `constant`, `frozen`, `scratch`, `name = \"...\"` or `file = \"...\"`")
                    );
                }
            };
            if is_repeated {
                Err(meta.error("this option is given twice"))
            } else {
                Ok(())
            }
        });
        parser.parse2(tokens)?;
        Ok(options)
    }
}

/// A `static` whose initialiser is optional.
struct Static {
    attributes: Vec<Attribute>,
    vis: Visibility,
    constness: Option<Token![const]>,
    mutability: Option<Token![mut]>,
    ident: Ident,
    ty: Type,
    /// Unparsed, because a large table takes syn minutes.
    initializer: Vec<TokenTree>,
}

impl Parse for Static {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (attributes, vis) = (input.call(Attribute::parse_outer)?, input.parse()?);
        let constness: Option<_> = input.parse()?;
        if constness.is_none() && input.parse::<Option<Token![static]>>()?.is_none() {
            return Err(input
                .error("a device symbol is a `static`, as in `#[device_symbol] static N: i32;`"));
        }
        let (mutability, ident) = (input.parse()?, input.parse()?);
        input.parse::<Token![:]>()?;
        let ty = input.parse()?;
        input.parse::<Option<Token![=]>>()?;
        let mut initializer: Vec<_> = input.parse::<TokenStream>()?.into_iter().collect();
        initializer.pop();
        Ok(Self {
            attributes,
            vis,
            constness,
            mutability,
            ident,
            ty,
            initializer,
        })
    }
}

pub fn expand(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let Static {
        attributes,
        vis,
        constness,
        mutability,
        ident,
        ty,
        initializer,
    } = syn::parse2(item)?;
    let mut errors = Errors::default();
    let options = Options::parse(options)
        .map_err(|error| errors.add(error))
        .unwrap_or_default();
    let name = options
        .name
        .as_ref()
        .map_or_else(|| ident.unraw().to_string(), LitStr::value);

    if let Some(constness) = constness {
        errors.push(
            constness,
            "write `static`; for one that kernels only read, use `#[device_symbol(constant)]`",
        );
    }
    if let Some(mutability) = mutability {
        errors.push(
            mutability,
            "remove `mut`: kernels and `memcpy_to_symbol` can write to a symbol without it",
        );
    }
    if let Some(reason) = symbols_source::reserved_for_symbols(&name) {
        let advice = "rename the symbol, or give kernels another name for it with `#[device_symbol(name = \"...\")]`";
        match &options.name {
            Some(literal) => errors.push(
                literal,
                format!("`{name}` is {reason}; choose another name"),
            ),
            None => errors.push(&ident, format!("`{name}` is {reason}; {advice}")),
        }
    }
    check::device_type(&ty, Role::Symbol, &mut errors);
    let is_per_launch = matches!(
        check::last_name(&ty).as_deref(),
        Some("PerGroup" | "PerItem")
    );
    let is_scratch = options.scratch.is_some() || is_per_launch;
    if let Some(constant) = options.constant.as_ref().filter(|_| is_scratch) {
        errors.push(
            constant,
            "only kernels can write to scratch memory, so it cannot be `constant`",
        );
    }
    if let Some(frozen) = &options.frozen
        && (is_scratch || check::is_object(&ty) || matches!(check::bare(&ty), Type::Slice(_)))
    {
        errors.push(frozen, "only a number, a vector, or a small array or struct that the host sets can be `frozen`");
    }
    match (&options.file, initializer.first()) {
        (Some(_), Some(first)) => errors.push(
            first,
            "the symbol's value comes from its `file`; remove the initialiser",
        ),
        (Some(file), _) if is_scratch => {
            errors.push(file, "scratch memory starts as zeros; remove the `file`")
        }
        (_, Some(first)) if is_scratch => errors.push(
            first,
            "scratch memory starts as zeros; remove the initialiser",
        ),
        (_, Some(first)) if check::is_object(&ty) => errors.push(
            first,
            "remove the initialiser, and set the symbol at run time",
        ),
        _ => {}
    }
    let private = private();
    let initial = match &options.file {
        Some(file) => initial::from_file(&ty, file, &private)
            .map_err(|error| errors.add(error))
            .unwrap_or_default(),
        None => initial::from_expression(&ty, &initializer, &private),
    };
    if let Err(error) = errors.finish() {
        return Ok(stand_in::symbol(&vis, &ident, error));
    }

    let (is_constant, is_frozen) = (options.constant.is_some(), options.frozen.is_some());

    let handle_type = located_at(&ty, quote!(#private::Symbol<#ty>));
    let (rust_name, home) = (ident.to_string(), crate::home());
    // A symbol that only kernels use is not dead.
    Ok(quote! {
        #[allow(non_upper_case_globals, dead_code)]
        #(#attributes)*
        #vis static #ident: #handle_type = {
            static __DESCRIPTOR: #private::Descriptor = #private::Descriptor {
                name: #name,
                path: ::core::concat!(::core::module_path!(), "::", #rust_name),
                home: #home,
                file: ::core::file!(),
                line: ::core::line!(),
                is_constant: #is_constant,
                is_scratch: #is_scratch,
                is_frozen: #is_frozen,
                parts: <#ty as #private::SymbolType>::parts,
                initial: #initial,
                first_slot: ::std::sync::OnceLock::new(),
            };
            #[#private::linkme::distributed_slice(#private::DEVICE_SYMBOLS)]
            #[linkme(crate = #private::linkme)]
            static __ENTRY: &#private::Descriptor = &__DESCRIPTOR;
            #private::declared(&__DESCRIPTOR)
        };
    })
}
