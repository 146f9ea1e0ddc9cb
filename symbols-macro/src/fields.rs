//! A struct's fields, and the struct of handles through which `SYMBOL.field` reaches one.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Fields, Member, Type, Visibility};

use crate::{Errors, check};

pub struct Field<'a> {
    pub member: Member,
    /// Its name in kernels.
    pub name: String,
    pub ty: &'a Type,
    vis: &'a Visibility,
}

pub fn parse<'a>(item: &'a DeriveInput, derive: &str, errors: &mut Errors) -> syn::Result<Vec<Field<'a>>> {
    let Data::Struct(data) = &item.data else {
        let message = format!("`{derive}` is for structs; store an enum as an integer such as `u32`");
        return Err(syn::Error::new_spanned(&item.ident, message));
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
        check::device_type(&field.ty, errors);
        fields.push(Field { member, name, ty: &field.ty, vis: &field.vis });
    }
    Ok(fields)
}

/// Defines `__Fields`, with a handle for each field that is as visible as the field.
pub fn handles(item: &DeriveInput, fields: &[Field<'_>], private: &TokenStream) -> TokenStream {
    let vis = &item.vis;
    let handles = fields.iter().map(|Field { member, ty, vis, .. }| match member {
        Member::Named(name) => quote!(#vis #name: #private::Symbol<#ty>),
        Member::Unnamed(_) => quote!(#vis #private::Symbol<#ty>),
    });
    let is_tuple = matches!(&item.data, Data::Struct(data) if matches!(data.fields, Fields::Unnamed(_)));
    let body = if is_tuple { quote!((#(#handles),*);) } else { quote!({ #(#handles),* }) };
    quote! {
        #[doc(hidden)]
        #[allow(dead_code, non_snake_case)]
        #vis struct __Fields #body
    }
}
