//! The tools for blocks, files and skills.

use memwell::{
    ErrorKind, FileCommand, FileRequest, Hold, NewOutcome, Page, PageAction, PageEdit, PageKind,
    PageRequest, Space,
};
use serde_json::{Value, json};

use super::arguments::{Refusal, ToolArguments};
use super::{PAGE_BYTES, Scope, TRUST, ToolReply, with_guard_note};

impl Scope {
    pub(super) fn block(&self, mut given: ToolArguments) -> Result<ToolReply, Refusal> {
        let action: String = given.required("action")?;
        if action == "list" {
            let blocks: Vec<_> = self.pages(PageKind::Block)?.iter().map(block_outline).collect();
            return Ok(json!({"blocks": blocks}).into());
        }
        let label: String = given.required("label")?;
        let (holder, page) = self.holder(PageKind::Block, &label, action != "get")?;
        let chosen = self.chosen(&mut given)?;
        let space = if page.is_some() { holder } else { chosen };
        let edit = match action.as_str() {
            "get" => {
                let page = page.map_or_else(|| space.page(PageKind::Block, &label), Ok)?;
                return Ok(block_outline(&page).into());
            }
            "set" => PageEdit::Set(given.required("text")?),
            "append" => PageEdit::Append(given.required("text")?),
            "replace" => {
                PageEdit::Replace { old: given.required("old")?, new: given.required("text")? }
            }
            "insert" => PageEdit::Insert {
                after_line: given.required("line")?,
                text: given.required("text")?,
            },
            _ => return Err(unknown(&action, "list, get, set, append, replace or insert")),
        };
        let mut request = PageRequest::new(PageKind::Block, label, edit);
        let version = given.optional("version")?;
        request.if_version = match action.as_str() {
            // A model that hasn't read the block mustn't overwrite it.
            "set" => version.or(Some(0)),
            "append" => None,
            _ => version,
        };
        request.description = given.optional("description")?;
        request.trust = TRUST;
        given.finish(&action)?;
        let page = space.write_page(request)?;
        Ok(with_guard_note(block_outline(&page), hold_of(&page), &page.findings).into())
    }

    pub(super) fn file(&self, mut given: ToolArguments) -> Result<ToolReply, Refusal> {
        let name: String = given.required("command")?;
        let command = match name.as_str() {
            "view" => FileCommand::View {
                path: given.required("path")?,
                view_range: given.optional("view_range")?,
            },
            "create" => FileCommand::Create {
                path: given.required("path")?,
                file_text: given.required("file_text")?,
            },
            "str_replace" => FileCommand::StrReplace {
                path: given.required("path")?,
                old_str: given.required("old_str")?,
                new_str: given.optional("new_str")?,
            },
            "insert" => FileCommand::Insert {
                path: given.required("path")?,
                insert_line: given.required("insert_line")?,
                insert_text: given.required("insert_text")?,
            },
            "delete" => FileCommand::Delete { path: given.required("path")? },
            "rename" => FileCommand::Rename {
                old_path: given.required("old_path")?,
                new_path: given.required("new_path")?,
            },
            _ => return Err(unknown(&name, "view, create, str_replace, insert, delete or rename")),
        };
        let mut request = FileRequest::new(command);
        request.if_version = given.optional("version")?;
        request.trust = TRUST;
        given.finish(&name)?;
        let mut reply = self.own().run_file_command(request)?;
        if reply.text.len() > PAGE_BYTES {
            let end = if reply.text.ends_with("</quoted>") { "\n</quoted>" } else { "" };
            reply.text.truncate(reply.text.floor_char_boundary(PAGE_BYTES));
            reply.text +=
                &format!("{end}\n[Cut here. Read on with view_range, or view a smaller folder.]");
        }
        let version = reply.version.map(|version| format!("The file is at version {version}."));
        Ok(ToolReply {
            structured: json!(reply),
            texts: [reply.text].into_iter().chain(version).collect(),
        })
    }

    pub(super) fn skill(&self, mut given: ToolArguments) -> Result<ToolReply, Refusal> {
        let action: String = given.required("action")?;
        Ok(ToolReply::from(match action.as_str() {
            "list" => {
                let listed = |page: &Page| json!({"name": page.name, "description": page.settings.description});
                json!({"skills": self.pages(PageKind::Skill)?.iter().map(listed).collect::<Vec<_>>()})
            }
            "get" => {
                let name: String = given.required("name")?;
                let values: serde_json::Map<_, _> =
                    given.optional("arguments")?.unwrap_or_default();
                let as_text =
                    |value: Value| value.as_str().map_or_else(|| value.to_string(), String::from);
                let arguments =
                    values.into_iter().map(|(name, value)| (name, as_text(value))).collect();
                json!(self.holder(PageKind::Skill, &name, false)?.0.skill(&name, &arguments)?)
            }
            "save" => {
                let mut request = PageRequest::skill(&given.required::<String>("text")?)?;
                request.if_version = given.optional("version")?.or(Some(0));
                request.trust = TRUST;
                let page =
                    self.holder(PageKind::Skill, &request.name, true)?.0.write_page(request)?;
                let result = match page.action {
                    _ if hold_of(&page) == Some(Hold::Quarantined) => {
                        json!({"name": page.name, "status": "quarantined"})
                    }
                    PageAction::Proposed => {
                        json!({"name": page.name, "status": "proposed to the owner"})
                    }
                    _ => json!({"name": page.name, "status": "saved", "version": page.version}),
                };
                with_guard_note(result, hold_of(&page), &page.findings)
            }
            "outcome" => {
                let mut outcome =
                    NewOutcome::new(given.required::<String>("name")?, given.required("success")?);
                outcome.note = given.optional("text")?;
                let given_note = outcome.note.clone();
                let skill = self
                    .holder(PageKind::Skill, &outcome.skill, true)?
                    .0
                    .record_outcome(outcome)?;
                let mut result = json!({"name": skill.name, "successes": skill.successes, "failures": skill.failures});
                if skill.outcomes.first().is_some_and(|stored| stored.note != given_note) {
                    result["note"] = "The guard has redacted a part of your note.".into();
                }
                result
            }
            _ => return Err(unknown(&action, "list, get, save or outcome")),
        }))
    }

    /// The pages of every readable space. A name stands for the first page that has it.
    pub(super) fn pages(&self, kind: PageKind) -> memwell::Result<Vec<Page>> {
        let mut pages = Vec::<Page>::new();
        for name in self.readable() {
            for page in self.store.space(name).pages(kind)?.pages {
                if page.is_for(self.context.agent.as_deref())
                    && pages.iter().all(|p| p.name != page.name)
                {
                    pages.push(page);
                }
            }
        }
        Ok(pages)
    }

    /// The first space that has the page, or else its own.
    fn holder(
        &self,
        kind: PageKind,
        name: &str,
        writes: bool,
    ) -> Result<(Space, Option<Page>), Refusal> {
        for space in self.readable().into_iter().map(|space| self.store.space(space)) {
            let cause = match space.page(kind, name) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                Err(error) => return Err(error.into()),
                Ok(page) if !page.is_for(self.context.agent.as_deref()) => {
                    "belongs to other agents"
                }
                Ok(_) if writes && self.writable().all(|own| own != space.name()) => {
                    "is in a space that is only read"
                }
                Ok(page) => return Ok((space, Some(page))),
            };
            return Err(Refusal(format!("the {kind} {name:?} {cause}; use another name")));
        }
        Ok((self.own(), None))
    }
}

fn hold_of(page: &Page) -> Option<Hold> {
    page.held.map(|(hold, _)| hold)
}

fn block_outline(Page { name, text, version, settings, .. }: &Page) -> Value {
    json!({
        "label": name,
        "value": text,
        "version": version,
        "description": settings.description,
        "limit": settings.limit,
        "read_only": settings.read_only,
    })
}

fn unknown(action: &str, known: &str) -> Refusal {
    Refusal(format!("this tool can't {action:?}; use {known}"))
}
