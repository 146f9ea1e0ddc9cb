//! `#[device_symbol]`.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, Ident, LitStr, Token, Type, Visibility};

use crate::check::{self, Role};
use crate::errors::Errors;
use crate::generated::{home, located_at, private};
use crate::{initial, stand_in};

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
    /// The tokens are not parsed, because a large table takes syn minutes.
    initializer: Vec<TokenTree>,
}

impl Parse for Static {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        let vis = input.parse()?;
        let constness: Option<_> = input.parse()?;
        if constness.is_none() && input.parse::<Option<Token![static]>>()?.is_none() {
            return Err(input
                .error("a device symbol is a `static`, as in `#[device_symbol] static N: i32;`"));
        }
        let mutability = input.parse()?;
        let ident = input.parse()?;
        input.parse::<Token![:]>()?;
        let ty = input.parse()?;
        input.parse::<Option<Token![=]>>()?;
        let mut initializer: Vec<_> = input.parse::<TokenStream>()?.into_iter().collect();
        // The last token is the semicolon.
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
    let item: Static = syn::parse2(item)?;
    let mut errors = Errors::default();
    let options = errors.or_default(Options::parse(options));
    let symbol = Symbol { item, options };
    symbol.check_declaration(&mut errors);
    check::device_type(&symbol.item.ty, Role::Symbol, &mut errors);
    symbol.check_options(&mut errors);
    symbol.check_initializer(&mut errors);

    let Static {
        vis,
        ident,
        ty,
        initializer,
        ..
    } = &symbol.item;
    let private = private();
    let initial = match &symbol.options.file {
        Some(file) => errors.or_default(initial::from_file(ty, file, &private)),
        None => initial::from_expression(ty, initializer, &private),
    };
    Ok(match errors.finish() {
        Ok(()) => symbol.define(&initial, &private),
        Err(error) => stand_in::symbol(vis, ident, error),
    })
}

/// A `static` with the options of its attribute.
struct Symbol {
    item: Static,
    options: Options,
}

impl Symbol {
    /// The symbol's name in kernels.
    fn name(&self) -> String {
        match &self.options.name {
            Some(literal) => literal.value(),
            None => self.item.ident.unraw().to_string(),
        }
    }

    fn is_scratch(&self) -> bool {
        let type_name = check::last_name(&self.item.ty);
        let is_per_launch = matches!(type_name.as_deref(), Some("PerGroup" | "PerItem"));
        self.options.scratch.is_some() || is_per_launch
    }

    /// Checks the keywords and the name.
    fn check_declaration(&self, errors: &mut Errors) {
        let Static {
            constness,
            mutability,
            ident,
            ..
        } = &self.item;
        let name = self.name();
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
            match &self.options.name {
                Some(literal) => errors.push(
                    literal,
                    format!("`{name}` is {reason}; choose another name"),
                ),
                None => errors.push(ident, format!("`{name}` is {reason}; {advice}")),
            }
        }
    }

    /// Checks that the options suit each other and the type.
    fn check_options(&self, errors: &mut Errors) {
        let ty = &self.item.ty;
        let is_scratch = self.is_scratch();
        if let Some(constant) = &self.options.constant
            && is_scratch
        {
            errors.push(
                constant,
                "only kernels can write to scratch memory, so it cannot be `constant`",
            );
        }
        if let Some(frozen) = &self.options.frozen
            && (is_scratch || check::is_object(ty) || matches!(check::bare(ty), Type::Slice(_)))
        {
            errors.push(frozen, "only a number, a vector, or a small array or struct that the host sets can be `frozen`");
        }
    }

    /// Checks that the symbol has at most one initial value, and none if it cannot take one.
    fn check_initializer(&self, errors: &mut Errors) {
        let is_scratch = self.is_scratch();
        match (&self.options.file, self.item.initializer.first()) {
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
            (_, Some(first)) if check::is_object(&self.item.ty) => errors.push(
                first,
                "remove the initialiser, and set the symbol at run time",
            ),
            _ => {}
        }
    }

    /// The `static` of the symbol's handle, which also registers its descriptor.
    fn define(&self, initial: &TokenStream, private: &TokenStream) -> TokenStream {
        let Static {
            attributes,
            vis,
            ident,
            ty,
            ..
        } = &self.item;
        let name = self.name();
        let rust_name = ident.to_string();
        let home = home();
        let is_constant = self.options.constant.is_some();
        let is_scratch = self.is_scratch();
        let is_frozen = self.options.frozen.is_some();
        let handle_type = located_at(ty, quote!(#private::Symbol<#ty>));
        // A symbol that only kernels use is not dead.
        quote! {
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
        }
    }
}
