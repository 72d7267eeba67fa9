//! Blocks as resources.

use memwell::{Page, PageKind};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rmcp::ErrorData;
use rmcp::model::{
    CacheScope, ListResourcesResult, ReadResourceResult, Resource, ResourceContents,
};

use super::Scope;
use super::arguments::Refusal;

const PREFIX: &str = "memwell://blocks/";
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-');
const TYPE: &str = "text/plain";

impl Scope {
    /// Blocks change at any time, so nothing may cache them.
    pub(super) fn resources(&self) -> Result<ListResourcesResult, ErrorData> {
        let resource = |page: Page| {
            let uri = format!("{PREFIX}{}", utf8_percent_encode(&page.name, ENCODED));
            let mut resource = Resource::new(uri, page.name).with_mime_type(TYPE);
            resource.description = page.settings.description;
            resource
        };
        let listed = ListResourcesResult::with_all_items(self.blocks()?.map(resource).collect());
        Ok(listed.with_ttl_ms(0).with_cache_scope(CacheScope::Private))
    }

    pub(super) fn resource(&self, uri: &str) -> Result<ReadResourceResult, ErrorData> {
        let label =
            uri.strip_prefix(PREFIX).map(|label| percent_decode_str(label).decode_utf8_lossy());
        let page = self.blocks()?.find(|page| label.as_deref() == Some(&page.name));
        let page = page.ok_or_else(|| {
            ErrorData::resource_not_found(
                format!("there is no {uri}"),
                Some(serde_json::json!({"uri": uri})),
            )
        })?;
        let read = ReadResourceResult::new(vec![
            ResourceContents::text(page.text, uri).with_mime_type(TYPE),
        ]);
        Ok(read.with_ttl_ms(0).with_cache_scope(CacheScope::Private))
    }

    fn blocks(&self) -> Result<impl Iterator<Item = Page>, ErrorData> {
        let failure = |error| ErrorData::internal_error(Refusal::from(error).0, None);
        self.pages(PageKind::Block).map(Vec::into_iter).map_err(failure)
    }
}
