//! A struct's fields, and the struct of handles through which `SYMBOL.field` reaches one.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Fields, Generics, Member, Visibility};

use crate::check::{self, Role};
use crate::errors::Errors;
use crate::generated::located_at;

pub struct Field<'a> {
    pub member: Member,
    /// Its name in kernels.
    pub name: String,
    pub ty: TokenStream,
    vis: &'a Visibility,
}

/// The fields of a struct. Any other item is an error, which names the `derive`.
pub fn parse<'a>(
    item: &'a DeriveInput,
    derive: &str,
    role: Role,
    errors: &mut Errors,
) -> syn::Result<Vec<Field<'a>>> {
    let refuse = |advice| {
        Err(syn::Error::new_spanned(
            &item.ident,
            format!("`{derive}` is not for {advice}"),
        ))
    };
    let data = match &item.data {
        Data::Struct(data) => data,
        Data::Enum(_) => return refuse("enums; derive `DeviceType` for it, and make it a field"),
        Data::Union(_) => {
            return refuse("unions; use a `#[repr(C, u32)]` enum, or store the bits as integers");
        }
    };
    if data.fields.is_empty() {
        errors.push(&item.ident, "OpenCL C has no empty structs; add a field");
    }
    Ok(list(item, &data.fields, role, errors))
}

/// Checks and lists the fields of a struct or of a variant.
pub fn list<'a>(
    item: &DeriveInput,
    own: &'a Fields,
    role: Role,
    errors: &mut Errors,
) -> Vec<Field<'a>> {
    let mut fields = Vec::new();
    for (index, (field, member)) in own.iter().zip(own.members()).enumerate() {
        let name = field
            .ident
            .as_ref()
            .map_or_else(|| format!("_{index}"), |ident| ident.unraw().to_string());
        if let Some(reason) = symbols_source::reserved_for_members(&name) {
            errors.push(
                &field.ident,
                format!("`{name}` is {reason}; give the field another name"),
            );
        }
        check::device_type(&field.ty, role, errors);
        let ty = replace_self(field.ty.to_token_stream(), item);
        fields.push(Field {
            member,
            name,
            ty,
            vis: &field.vis,
        });
    }
    fields
}

/// Replaces `Self` with the item's name. A type such as `[f32; Self::N]` is repeated in places where `Self` means
/// something else.
pub fn replace_self(tokens: TokenStream, item: &DeriveInput) -> TokenStream {
    let name = &item.ident;
    let (_, arguments, _) = item.generics.split_for_impl();
    let arguments = arguments.as_turbofish();
    let replace = |token| match token {
        TokenTree::Ident(ident) if ident == "Self" => quote!(#name #arguments),
        TokenTree::Group(group) => {
            let mut replaced = Group::new(group.delimiter(), replace_self(group.stream(), item));
            replaced.set_span(group.span());
            replaced.into_token_stream()
        }
        token => token.into(),
    };
    tokens.into_iter().map(replace).collect()
}

/// Defines `__Fields`, with a handle for each field that is as visible as the field.
pub fn handles(
    item: &DeriveInput,
    generics: &Generics,
    fields: &[Field<'_>],
    private: &TokenStream,
) -> TokenStream {
    let vis = &item.vis;
    let handles = fields.iter().map(|field| {
        let Field {
            member, ty, vis, ..
        } = field;
        let handle = located_at(ty, quote!(#private::Symbol<#ty>));
        match member {
            Member::Named(name) => quote!(#vis #name: #handle),
            Member::Unnamed(_) => quote!(#vis #handle),
        }
    });
    let is_tuple =
        matches!(&item.data, Data::Struct(data) if matches!(data.fields, Fields::Unnamed(_)));
    let bounds = &generics.where_clause;
    let body = if is_tuple {
        quote!((#(#handles),*) #bounds;)
    } else {
        quote!(#bounds { #(#handles),* })
    };
    quote! {
        #[doc(hidden)]
        #[allow(dead_code, non_snake_case)]
        #vis struct __Fields #generics #body
    }
}
