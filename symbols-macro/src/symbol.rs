//! `#[device_symbol]`.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, Ident, LitStr, Token, Type, Visibility};

use crate::{Errors, check, private};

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
    mutability: Option<Token![mut]>,
    ident: Ident,
    ty: Type,
    /// Unparsed, because a large table takes syn minutes.
    initializer: Vec<TokenTree>,
}

impl Parse for Static {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (attributes, vis) = (input.call(Attribute::parse_outer)?, input.parse()?);
        if input.parse::<Option<Token![static]>>()?.is_none() {
            return Err(input.error("a device symbol is a `static`, as in `#[device_symbol] static N: i32;`"));
        }
        let (mutability, ident) = (input.parse()?, input.parse()?);
        input.parse::<Token![:]>()?;
        let ty = input.parse()?;
        input.parse::<Option<Token![=]>>()?;
        let mut initializer: Vec<_> = input.parse::<TokenStream>()?.into_iter().collect();
        initializer.pop();
        Ok(Self { attributes, vis, mutability, ident, ty, initializer })
    }
}

pub fn expand(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let options = Options::parse(options)?;
    let Static { attributes, vis, mutability, ident, ty, initializer } = syn::parse2(item)?;
    let name = options.name.as_ref().map_or_else(|| ident.unraw().to_string(), LitStr::value);

    let mut errors = Errors::default();
    check::device_type(&ty, &mut errors);
    if let Some(mutability) = mutability {
        errors.push(mutability, "remove `mut`: kernels and `memcpy_to_symbol` can write to a symbol without it");
    }
    if let Some(reason) = symbols_source::reserved(&name) {
        let place = options.name.as_ref().map_or_else(|| ident.to_token_stream(), ToTokens::to_token_stream);
        let advice = "rename the symbol, or give kernels another name for it with `#[device_symbol(name = \"...\")]`";
        errors.push(place, format!("`{name}` is {reason}; {advice}"));
    }
    errors.finish()?;

    let private = private();
    let is_constant = options.constant.is_some();
    let initial = initial(&ty, &initializer, &private);
    let rust_name = ident.to_string();
    // A symbol that only kernels use is not dead.
    Ok(quote! {
        #[allow(non_upper_case_globals, dead_code)]
        #(#attributes)*
        #vis static #ident: #private::Symbol<#ty> = {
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
    match repetition(initializer) {
        // Storing one element keeps `[0; 5_000_000]` out of the binary.
        Some((element, length)) => quote!({
            const _: fn(&#ty) = |__array| {
                let _: &[_; #length] = __array;
            };
            static __VALUE: <#ty as #private::Plain>::Element = #element;
            #private::Initial::Repeated(|| #private::bytes_of(&__VALUE))
        }),
        None => quote!({
            static __VALUE: #ty = #(#initializer)*;
            #private::Initial::Repeated(|| #private::bytes_of(&__VALUE))
        }),
    }
}

/// Splits `[element; length]`.
fn repetition(initializer: &[TokenTree]) -> Option<(TokenStream, TokenStream)> {
    let [TokenTree::Group(group)] = initializer else { return None };
    let is_semicolon = |token: &TokenTree| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ';');
    let at = group
        .stream()
        .into_iter()
        .position(|token| is_semicolon(&token))
        .filter(|_| group.delimiter() == Delimiter::Bracket)?;
    Some((group.stream().into_iter().take(at).collect(), group.stream().into_iter().skip(at + 1).collect()))
}
