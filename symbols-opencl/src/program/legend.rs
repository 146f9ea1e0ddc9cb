//! The form in which a binary holds a kernel's [`Legend`]. The translator does not depend on serde.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use symbols_source::fault::{Legend, Site};

#[derive(Serialize, Deserialize)]
#[serde(remote = "Site")]
struct SiteFields {
    place: String,
    message: String,
    name: String,
    element_bytes: usize,
}

#[derive(Serialize, Deserialize)]
struct SavedSite(u32, #[serde(with = "SiteFields")] Site);

pub fn serialize<S: Serializer>(legend: &Arc<Legend>, serializer: S) -> Result<S::Ok, S::Error> {
    let sites = legend.sites.iter();
    let sites = Vec::from_iter(sites.map(|(&number, site)| SavedSite(number, site.clone())));
    (sites, &legend.memories).serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<Legend>, D::Error> {
    let (sites, memories) = <(Vec<SavedSite>, BTreeMap<usize, String>)>::deserialize(deserializer)?;
    let sites = sites.into_iter().map(|it| (it.0, it.1)).collect();
    Ok(Arc::new(Legend { sites, memories }))
}
