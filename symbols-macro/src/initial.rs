//! A symbol's initial value, from its initialiser or from a file.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::{LitStr, Type};

use crate::check::bare;
use crate::generated::located_at;
use crate::paths::resolve_path;

/// Embeds the file, and has rustc check that its size suits the type.
pub fn from_file(ty: &Type, file: &LitStr, private: &TokenStream) -> syn::Result<TokenStream> {
    let path = resolve_path(file)?;
    let path = path.to_string_lossy();
    let file_bytes = quote!(::core::include_bytes!(#path).len());
    let rule;
    let size_bytes;
    let holds;
    if let Type::Slice(slice) = bare(ty) {
        let element = &slice.elem;
        rule = quote!(FileHoldsElements);
        size_bytes = quote!(::core::mem::size_of::<#element>());
        holds = quote!(__FILE_BYTES.is_multiple_of(__BYTES));
    } else {
        rule = quote!(FileFits);
        size_bytes = quote!(::core::mem::size_of::<#ty>());
        holds = quote!(__FILE_BYTES == __BYTES);
    }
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
    let Repeated {
        element_type,
        element,
        shape,
    } = innermost(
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

/// An initialiser such as `[[x; 2]; 3]`, taken apart. Any other expression is its own element.
struct Repeated {
    element_type: TokenStream,
    /// The `x`. Storing it alone keeps `[0; 5_000_000]` out of the binary.
    element: TokenStream,
    /// The expression `[[__VALUE; 2]; 3]`, with which rustc checks the lengths.
    shape: TokenStream,
}

/// Finds the innermost element that `value`, of the type `ty`, repeats.
fn innermost(ty: TokenStream, value: TokenStream, private: &TokenStream) -> Repeated {
    let whole = Repeated {
        element_type: ty.clone(),
        element: value.clone(),
        shape: quote!(__VALUE),
    };
    let mut tokens = value.into_iter();
    let Some(TokenTree::Group(group)) = tokens.next() else {
        return whole;
    };
    if tokens.next().is_some() {
        return whole;
    }
    let is_semicolon =
        |token: TokenTree| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ';');
    let semicolon = group.stream().into_iter().position(is_semicolon);
    match (group.delimiter(), semicolon) {
        // This is how `macro_rules` passes an expression.
        (Delimiter::None, _) => innermost(ty, group.stream(), private),
        (Delimiter::Bracket, Some(at)) => {
            let element = group.stream().into_iter().take(at).collect();
            let mut inner = innermost(quote!(<#ty as #private::Plain>::Element), element, private);
            inner.shape.extend(group.stream().into_iter().skip(at));
            let mut shape = Group::new(Delimiter::Bracket, inner.shape);
            shape.set_span(group.span());
            Repeated {
                shape: shape.into_token_stream(),
                ..inner
            }
        }
        _ => whole,
    }
}
