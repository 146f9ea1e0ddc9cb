//! Parses one declaration of `kernels!`.

use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Ident, LitStr, Token, Visibility};

/// `pub struct Name = "file.cl", link = ["more.c"], options = "...", types = module;`
pub struct Declaration {
    pub attributes: Vec<Attribute>,
    pub vis: Visibility,
    pub ident: Ident,
    pub file: LitStr,
    pub linked: Vec<LitStr>,
    pub options: String,
    pub types: Option<Ident>,
}

impl Parse for Declaration {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        let vis = input.parse()?;
        if input.parse::<Option<Token![struct]>>()?.is_none() {
            return Err(input.error("expected a declaration such as `struct Blur = \"blur.cl\";`"));
        }
        let ident = input.parse()?;
        input.parse::<Token![=]>()?;
        let file = input.parse()?;
        let mut linked = None;
        let mut options = None;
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
        if !input.is_empty() {
            input.parse::<Token![;]>()?;
        }
        Ok(Self {
            attributes,
            vis,
            ident,
            file,
            linked: linked.unwrap_or_default(),
            options: options.unwrap_or_default(),
            types,
        })
    }
}
