//! A symbol's initial value, from its initialiser or from a file.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::{LitStr, Type};

use crate::check::bare;
use crate::{located_at, resolve_path};

pub fn from_file(ty: &Type, file: &LitStr, private: &TokenStream) -> syn::Result<TokenStream> {
    let path = resolve_path(file)?;
    let path = path.to_string_lossy();
    let file_bytes = quote!(::core::include_bytes!(#path).len());
    let (rule, size_bytes, holds) = match bare(ty) {
        Type::Slice(slice) => {
            let element = &slice.elem;
            (
                quote!(FileHoldsElements),
                quote!(::core::mem::size_of::<#element>()),
                quote!(__FILE_BYTES.is_multiple_of(__BYTES)),
            )
        }
        _ => (
            quote!(FileFits),
            quote!(::core::mem::size_of::<#ty>()),
            quote!(__FILE_BYTES == __BYTES),
        ),
    };
    let holds = located_at(file, quote!(#private::Holds<{ #holds }>));
    let check =
        quote_spanned!(file.span()=> <#holds as #private::#rule<__FILE_BYTES, __BYTES>>::CHECK);
    Ok(quote!({
        const __FILE_BYTES: usize = #file_bytes;
        const __BYTES: usize = #size_bytes;
        const _: () = #check;
        const _: ::core::option::Option<<#ty as #private::Plain>::Element> = ::core::option::Option::None;
        #private::Initial::Repeated(|| ::std::borrow::Cow::Borrowed(::core::include_bytes!(#path)))
    }))
}

/// The value is kept in a `static`, so that it never crosses the stack.
pub fn from_expression(ty: &Type, initializer: &[TokenTree], private: &TokenStream) -> TokenStream {
    if initializer.is_empty() {
        return quote!(#private::Initial::Zero);
    }
    if matches!(bare(ty), Type::Slice(_)) {
        return quote!({
            static __VALUE: &#ty = &#(#initializer)*;
            #private::Initial::Repeated(|| #private::bytes_of_slice(__VALUE))
        });
    }
    let (element_type, element, shape) = innermost(
        ty.to_token_stream(),
        initializer.iter().cloned().collect(),
        private,
    );
    let bytes_of = located_at(ty, quote!(#private::bytes_of::<#element_type>));
    quote!({
        static __VALUE: #element_type = #element;
        const _: fn() -> #ty = || #shape;
        #private::Initial::Repeated(|| #bytes_of(&__VALUE))
    })
}

/// Finds the `x` of `[[x; 2]; 3]`: storing it alone keeps `[0; 5_000_000]` out of the binary. Returns its type, itself,
/// and `[[__VALUE; 2]; 3]`, with which rustc checks the lengths.
fn innermost(
    ty: TokenStream,
    value: TokenStream,
    private: &TokenStream,
) -> (TokenStream, TokenStream, TokenStream) {
    let mut tokens = value.clone().into_iter();
    let (Some(TokenTree::Group(group)), None) = (tokens.next(), tokens.next()) else {
        return (ty, value, quote!(__VALUE));
    };
    let is_semicolon =
        |token: TokenTree| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ';');
    match (
        group.delimiter(),
        group.stream().into_iter().position(is_semicolon),
    ) {
        // This is how `macro_rules` passes an expression.
        (Delimiter::None, _) => innermost(ty, group.stream(), private),
        (Delimiter::Bracket, Some(at)) => {
            let element = group.stream().into_iter().take(at).collect();
            let (ty, element, mut shape) =
                innermost(quote!(<#ty as #private::Plain>::Element), element, private);
            shape.extend(group.stream().into_iter().skip(at));
            let mut shape = Group::new(Delimiter::Bracket, shape);
            shape.set_span(group.span());
            (ty, element, shape.into_token_stream())
        }
        _ => (ty, value, quote!(__VALUE)),
    }
}
