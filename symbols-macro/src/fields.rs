//! A struct's fields, and the struct of handles through which `SYMBOL.field` reaches one.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Fields, Member, Visibility};

use crate::check::{self, Role};
use crate::{Errors, located_at};

pub struct Field<'a> {
    pub member: Member,
    /// Its name in kernels.
    pub name: String,
    pub ty: TokenStream,
    vis: &'a Visibility,
}

pub fn parse<'a>(item: &'a DeriveInput, derive: &str, role: Role, errors: &mut Errors) -> syn::Result<Vec<Field<'a>>> {
    let refuse = |advice| Err(syn::Error::new_spanned(&item.ident, format!("`{derive}` is for structs; {advice}")));
    let data = match &item.data {
        Data::Struct(data) => data,
        Data::Enum(_) => return refuse("store an enum as an integer such as `u32`"),
        Data::Union(_) => return refuse("store a union's bits as an integer, or an array of them"),
    };
    if !item.generics.params.is_empty() {
        errors.push(&item.generics, "OpenCL C has no generics; write one struct for each use");
    }
    if data.fields.is_empty() {
        errors.push(&item.ident, "OpenCL C has no empty structs; add a field");
    }
    let mut fields = Vec::new();
    for (index, (field, member)) in data.fields.iter().zip(data.fields.members()).enumerate() {
        let name = field.ident.as_ref().map_or_else(|| format!("_{index}"), |ident| ident.unraw().to_string());
        if let Some(reason) = symbols_source::reserved_for_members(&name) {
            errors.push(&field.ident, format!("`{name}` is {reason}; give the field another name"));
        }
        check::device_type(&field.ty, role, errors);
        let ty = replace_self(field.ty.to_token_stream(), &item.ident);
        fields.push(Field { member, name, ty, vis: &field.vis });
    }
    Ok(fields)
}

/// A type such as `[f32; Self::N]` is repeated in places where `Self` means something else.
fn replace_self(tokens: TokenStream, name: &Ident) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Ident(ident) if ident == "Self" => name.clone().into(),
        TokenTree::Group(group) => {
            let mut replaced = Group::new(group.delimiter(), replace_self(group.stream(), name));
            replaced.set_span(group.span());
            replaced.into()
        }
        token => token,
    };
    tokens.into_iter().map(replace).collect()
}

/// Defines `__Fields`, with a handle for each field that is as visible as the field.
pub fn handles(item: &DeriveInput, fields: &[Field<'_>], private: &TokenStream) -> TokenStream {
    let vis = &item.vis;
    let handles = fields.iter().map(|Field { member, ty, vis, .. }| {
        let handle = located_at(ty, quote!(#private::Symbol<#ty>));
        match member {
            Member::Named(name) => quote!(#vis #name: #handle),
            Member::Unnamed(_) => quote!(#vis #handle),
        }
    });
    let is_tuple = matches!(&item.data, Data::Struct(data) if matches!(data.fields, Fields::Unnamed(_)));
    let body = if is_tuple { quote!((#(#handles),*);) } else { quote!({ #(#handles),* }) };
    quote! {
        #[doc(hidden)]
        #[allow(dead_code, non_snake_case)]
        #vis struct __Fields #body
    }
}
