//! Where a mirror keeps each block and skill.

use memwell::{Page, PageKind};
use memwell_formats::folders::is_skill;
use percent_encoding::percent_decode_str;

pub(crate) fn page_kind_at(path: &str) -> Option<PageKind> {
    let is_block = label_at(path).is_some();
    is_skill(path).then_some(PageKind::Skill).or(is_block.then_some(PageKind::Block))
}

pub(crate) fn label_at(path: &str) -> Option<String> {
    let name =
        path.strip_prefix("blocks/")?.strip_suffix(".md").filter(|name| !name.contains('/'))?;
    Some(percent_decode_str(name).decode_utf8_lossy().into())
}

pub(crate) fn path_of(page: &Page) -> String {
    match page.kind {
        PageKind::Skill => format!("skills/{}/SKILL.md", page.name),
        _ => {
            let name = page.name.replace('/', "%2F").replace(':', "%3A");
            format!(
                "blocks/{}.md",
                name.strip_prefix('.').map_or(name.clone(), |rest| format!("%2E{rest}"))
            )
        }
    }
}
