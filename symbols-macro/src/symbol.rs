//! `#[device_symbol]`.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, Ident, LitStr, Token, Type, Visibility};

use crate::{Errors, check, located_at, private, stand_in};

#[derive(Default)]
struct Options {
    constant: Option<syn::Path>,
    name: Option<LitStr>,
}

impl Options {
    fn parse(tokens: TokenStream) -> syn::Result<Self> {
        let mut options = Self::default();
        let parser = syn::meta::parser(|meta| {
            let is_repeated = match meta.path.get_ident().map(Ident::to_string).as_deref() {
                Some("constant") => options.constant.replace(meta.path.clone()).is_some(),
                Some("name") => options.name.replace(meta.value()?.parse()?).is_some(),
                _ => return Err(meta.error("expected `constant` or `name = \"...\"`")),
            };
            if is_repeated { Err(meta.error("this option is given twice")) } else { Ok(()) }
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
            return Err(input.error("a device symbol is a `static`, as in `#[device_symbol] static N: i32;`"));
        }
        let (mutability, ident) = (input.parse()?, input.parse()?);
        input.parse::<Token![:]>()?;
        let ty = input.parse()?;
        input.parse::<Option<Token![=]>>()?;
        let mut initializer: Vec<_> = input.parse::<TokenStream>()?.into_iter().collect();
        initializer.pop();
        Ok(Self { attributes, vis, constness, mutability, ident, ty, initializer })
    }
}

pub fn expand(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let Static { attributes, vis, constness, mutability, ident, ty, initializer } = syn::parse2(item)?;
    let mut errors = Errors::default();
    let options = Options::parse(options).map_err(|error| errors.add(error)).unwrap_or_default();
    let name = options.name.as_ref().map_or_else(|| ident.unraw().to_string(), LitStr::value);

    if let Some(constness) = constness {
        errors.push(constness, "write `static`; for one that kernels only read, use `#[device_symbol(constant)]`");
    }
    if let Some(mutability) = mutability {
        errors.push(mutability, "remove `mut`: kernels and `memcpy_to_symbol` can write to a symbol without it");
    }
    if let Some(reason) = symbols_source::reserved(&name) {
        let advice = "rename the symbol, or give kernels another name for it with `#[device_symbol(name = \"...\")]`";
        match &options.name {
            Some(literal) => errors.push(literal, format!("`{name}` is {reason}; choose another name")),
            None => errors.push(&ident, format!("`{name}` is {reason}; {advice}")),
        }
    }
    check::device_type(&ty, &mut errors);
    if let Err(error) = errors.finish() {
        return Ok(stand_in::symbol(&vis, &ident, error));
    }

    let private = private();
    let is_constant = options.constant.is_some();
    let initial = initial(&ty, &initializer, &private);
    let handle_type = located_at(&ty, quote!(#private::Symbol<#ty>));
    let rust_name = ident.to_string();
    // A symbol that only kernels use is not dead.
    Ok(quote! {
        #[allow(non_upper_case_globals, dead_code)]
        #(#attributes)*
        #vis static #ident: #handle_type = {
            static __DESCRIPTOR: #private::Descriptor = #private::Descriptor {
                name: #name,
                path: ::core::concat!(::core::module_path!(), "::", #rust_name),
                file: ::core::file!(),
                line: ::core::line!(),
                is_constant: #is_constant,
                device_type: <#ty as #private::SymbolType>::device_type,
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

/// The value is kept in a `static`, so that it never crosses the stack.
fn initial(ty: &Type, initializer: &[TokenTree], private: &TokenStream) -> TokenStream {
    if initializer.is_empty() {
        return quote!(#private::Initial::Zero);
    }
    let (element_type, element, shape) =
        innermost(ty.to_token_stream(), initializer.iter().cloned().collect(), private);
    let bytes_of = located_at(ty, quote!(#private::bytes_of::<#element_type>));
    quote!({
        static __VALUE: #element_type = #element;
        const _: fn() -> #ty = || #shape;
        #private::Initial::Repeated(|| #bytes_of(&__VALUE))
    })
}

/// Finds the `x` of `[[x; 2]; 3]`: storing it alone keeps `[0; 5_000_000]` out of the binary. Returns its type, itself,
/// and `[[__VALUE; 2]; 3]`, with which rustc checks the lengths.
fn innermost(ty: TokenStream, value: TokenStream, private: &TokenStream) -> (TokenStream, TokenStream, TokenStream) {
    let mut tokens = value.clone().into_iter();
    let (Some(TokenTree::Group(group)), None) = (tokens.next(), tokens.next()) else {
        return (ty, value, quote!(__VALUE));
    };
    let is_semicolon = |token: TokenTree| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ';');
    match (group.delimiter(), group.stream().into_iter().position(is_semicolon)) {
        // This is how `macro_rules` passes an expression.
        (Delimiter::None, _) => innermost(ty, group.stream(), private),
        (Delimiter::Bracket, Some(at)) => {
            let element = group.stream().into_iter().take(at).collect();
            let (ty, element, mut shape) = innermost(quote!(<#ty as #private::Plain>::Element), element, private);
            shape.extend(group.stream().into_iter().skip(at));
            let mut shape = Group::new(Delimiter::Bracket, shape);
            shape.set_span(group.span());
            (ty, element, shape.into_token_stream())
        }
        _ => (ty, value, quote!(__VALUE)),
    }
}
